// The sRGB curve (IEC 61966-2-1), continued above 1 and mirrored below 0. Twin: tests/paint/twin.py.

fn with_sign(size: floats, signed: floats) -> floats {
    return bitcast<floats>(bitcast<uints>(size) | (bitcast<uints>(signed) & 0x80000000u));
}

// To 4 parts in 100,000. With y near x^-0.2, x^2.4 is (xy)^3 (xy^5)^-0.6; the first guess at y comes from the bits, and
// the last factor from a polynomial.
fn decode(encoded: floats) -> floats {
    let size = abs(encoded);
    let x = size * 0.9478673 + 0.052132701;
    let y = bitcast<floats>(0x4c2e8000u - (bitcast<uints>(x) >> 10u) * 205u);
    let xy = x * y;
    let yy = y * y;
    let miss = xy * (yy * yy) - 1.0;
    var mend = miss * -0.42697924 + 0.48952095;
    mend = mend * miss - 0.59993109;
    mend = mend * miss + 0.99997014;
    return select(with_sign(xy * xy * xy * mend, encoded), encoded * 0.077399381, size <= 0.04045);
}

// To 3 parts in 100,000, by short polynomials for the logarithm of the mantissa and the power of the fraction.
fn encode(linear: floats) -> floats {
    let bits = bitcast<ints>(abs(linear));
    let m = bitcast<floats>((bits & 0x7fffff) | 0x3f800000) - 1.0;
    let of_mantissa = 0.60108496 + m * (-0.29863111 + m * (0.18358293 + m * (-0.093792927 + m * 0.024443725)));
    let power = floats((bits >> 23u) - 127) * (1.0 / 2.4) + m * of_mantissa;
    let f = power - floor(power);
    let of_fraction = 1.055 + f * (0.73125636 + f * (0.25388264 + f * (0.056380286 + f * 0.013465085)));
    let curve = bitcast<floats>(bitcast<ints>(of_fraction) + (ints(floor(power)) << 23u)) - 0.055;
    return select(with_sign(curve, linear), linear * 12.92, abs(linear) <= 0.0031308);
}
