"""Delta E ITP (ITU-R BT.2124), on which 1 is about the least that anyone can see."""

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import REFERENCE_WHITE_NITS
from render_farm.exact.colour import REC709_TO_REC2020
from render_farm.exact.curves import PQ_PEAK_NITS, nits_to_pq

_REC2020_TO_LMS = np.array([(1688, 2146, 262), (683, 2951, 462), (99, 309, 3688)]) / 4096
_LMS_TO_ITP = np.array([(2048, 2048, 0), (3305, -6806.5, 3501.5), (17933, -17390, -543)]) / 4096


def _itp(pixels: Array) -> F64:
    lms_nits = pixels[..., :3].astype(np.float64) @ (_REC2020_TO_LMS @ REC709_TO_REC2020 * REFERENCE_WHITE_NITS).T
    itp: F64 = nits_to_pq(lms_nits.clip(0, PQ_PEAK_NITS)) @ _LMS_TO_ITP.T
    return itp


def delta_e_itp(first: Array, second: Array) -> F64:
    """For each pixel of two frames in linear Rec.709."""
    difference: F64 = 720 * np.linalg.norm(_itp(first) - _itp(second), axis=-1)
    return difference
