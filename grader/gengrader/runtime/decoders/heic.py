"""A phone's HEIC, by the libheif that pillow-heif carries.

pillow-heif's own call always starts a thread, and under gVisor none can start. Only libheif's C
interface (`heif_decoding.h`) can ask for none.
"""

import ctypes
import importlib
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint8, c_void_p

from PIL import Image

_COLOUR_SPACE_RGB, _CHROMA_RGBA, _CHANNEL_INTERLEAVED = 1, 11, 10
_NO_THREADS = -1  # 0 would mean one.


class _Error(ctypes.Structure):
    _fields_ = (("code", c_int), ("subcode", c_int), ("message", c_char_p))


class _Options(ctypes.Structure):
    """Up to its version 8. Later versions only add fields."""

    _fields_ = (
        ("version_and_ignore_transformations", c_uint8 * 2),
        ("progress", c_void_p * 4),
        ("convert_hdr_to_8bit", c_uint8),
        ("strict_decoding", c_uint8),
        ("decoder_id", c_char_p),
        ("color_conversion_options", c_int * 4),
        ("cancel_decoding", c_void_p),
        ("color_conversion_options_ext", c_void_p),
        ("ignore_sequence_editlist", c_int),
        ("output_image_nclx_profile", c_void_p),
        ("num_library_threads", c_int),
        ("num_codec_threads", c_int),
    )


_libheif = ctypes.CDLL(importlib.import_module("_pillow_heif").__file__)
_libheif.heif_context_alloc.restype = c_void_p
_libheif.heif_decoding_options_alloc.restype = POINTER(_Options)
_libheif.heif_image_get_plane_readonly2.restype = c_void_p


def primary_image(data: bytes) -> Image.Image:
    """Turned upright. Nothing is freed, since a child opens only one file."""
    context, handle, image = c_void_p(_libheif.heif_context_alloc()), c_void_p(), c_void_p()
    _libheif.heif_context_set_max_decoding_threads(context, 0)
    options = _libheif.heif_decoding_options_alloc()
    options.contents.convert_hdr_to_8bit = True
    options.contents.num_codec_threads = _NO_THREADS
    _call("heif_context_read_from_memory_without_copy", context, data, c_size_t(len(data)), None)
    _call("heif_context_get_primary_image_handle", context, byref(handle))
    _call("heif_decode_image", handle, byref(image), _COLOUR_SPACE_RGB, _CHROMA_RGBA, options)
    width = _libheif.heif_image_get_width(image, _CHANNEL_INTERLEAVED)
    height = _libheif.heif_image_get_height(image, _CHANNEL_INTERLEAVED)
    stride = c_size_t()
    start = _libheif.heif_image_get_plane_readonly2(image, _CHANNEL_INTERLEAVED, byref(stride))
    rows = (c_uint8 * (stride.value * height)).from_address(start)
    return Image.frombuffer("RGBA", (width, height), rows, "raw", "RGBA", stride.value, 1)


def _call(name: str, *arguments: object) -> None:
    function = _libheif[name]
    function.restype = _Error
    if (error := function(*arguments)).code:
        raise ValueError(error.message)
