"""Small random movies. They are coded without loss, so their pictures do not depend on the encoder."""

import io
import random

import av

_LAYOUTS = ("yuv420p", "yuv420p", "yuv422p10le", "yuv444p", "yuva444p10le", "yuva420p", "gbrp16le", "yuv420p10le")
# Matrix, primaries and transfer, as ITU-T H.273 numbers them.
_TAGS = ((1, 1, 1), (2, 2, 2), (6, 6, 6), (1, 12, 13), (9, 9, 16), (9, 9, 18))


def movie(rng: random.Random) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format="matroska", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("ffv1", rng.choice([2, 5, 24]), {"threads": "1"})
        stream.width, stream.height = rng.choice([(8, 6), (37, 21), (64, 48), (96, 54), (20, 300)])
        stream.pix_fmt, coder = rng.choice(_LAYOUTS), stream.codec_context
        coder.colorspace, coder.color_primaries, coder.color_trc = rng.choice(_TAGS)
        coder.color_range = rng.choice([1, 2])
        for _ in range(rng.choice([1, 3, 8])):
            frame = av.VideoFrame(stream.width, stream.height, stream.pix_fmt)
            for plane in frame.planes:
                noise = bytearray(rng.randbytes(plane.buffer_size))
                if "10" in stream.pix_fmt:
                    noise[1::2] = bytes(high & 3 for high in noise[1::2])
                plane.update(noise)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return file.getvalue()
