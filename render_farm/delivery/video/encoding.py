from render_farm.delivery.codecs import Encoding
from render_farm.delivery.formats import VIDEO_CODECS
from render_farm.delivery.settings import Delivery


def choose_encoding(codec: str, delivery: Delivery) -> Encoding:
    return VIDEO_CODECS[codec].encoding(delivery)
