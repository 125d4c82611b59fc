"""Opening a DICOM file and decoding its stored pixels."""

import zlib
from typing import IO

import numpy as np
from pydicom import Dataset, dcmread, uid
from pydicom.filereader import read_partial
from pydicom.pixels import get_decoder
from pydicom.tag import Tag

from .dicom_display import display, is_ct
from .levels import grey_if_equal
from .limits import MAX_DEFLATED_DICOM_BYTES, check_bytes, check_frames, check_pixels
from .scan import Scan, Window

_PIXEL_ELEMENTS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_SYNTAX_OF_ENCODING = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


def read_dicom(file: IO[bytes], window: Window | None) -> Scan:
    """Decode `file` as a viewer shows it, with `window` if it is a CT."""
    _check_deflated_size(file)
    # The pixels stay on disk until the header has passed the limits.
    header = dcmread(file, force=True, defer_size="1 MB")
    if not any(element in header for element in _PIXEL_ELEMENTS):
        raise ValueError("this DICOM file has no pixels; it is cut short or no image")
    check_frames(int(header.get("NumberOfFrames") or 1))
    check_pixels(header.Rows, header.Columns)
    stored = _stored_pixels(header)
    # A header may be silent about frames that are there.
    check_frames(stored.size // (header.Rows * header.Columns * header.SamplesPerPixel))
    image = grey_if_equal(display(stored, header, window))
    return Scan(image, _patient(header), is_ct(header))


def read_patient(file: IO[bytes]) -> str:
    """Return the PatientID of the DICOM `file`, without reading its pixels."""
    return _patient(_header_up_to("PatientID", file))


def is_document(file: IO[bytes]) -> bool:
    """Say whether the DICOM `file` is an index, a report or another non-image."""
    header = _header_up_to("SOPClassUID", file)
    kind = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
    return bool(kind and kind.type == "SOP Class" and "Image" not in kind.name)


def _patient(header: Dataset) -> str:
    return str(header.get("PatientID") or "")


def _header_up_to(keyword: str, file: IO[bytes]) -> Dataset:
    _check_deflated_size(file)
    last = Tag(keyword)
    return read_partial(file, lambda tag, *_: tag > last, force=True)  # type: ignore[arg-type]


def _check_deflated_size(file: IO[bytes]) -> None:
    """Measure a deflated file in pieces, since pydicom unpacks it whole."""
    start = file.read(1024)
    if (
        start[128:132] == b"DICM"
        and uid.DeflatedExplicitVRLittleEndian.encode() in start
    ):
        file.seek(144 + int.from_bytes(start[140:144], "little"))
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while piece := file.read(4096):
            size += len(inflater.decompress(piece))
            check_bytes(size, MAX_DEFLATED_DICOM_BYTES)
    file.seek(0)


def _stored_pixels(header: Dataset) -> np.ndarray:
    if not header.file_meta.get("TransferSyntaxUID"):
        implicit, little_endian = map(bool, header.original_encoding)
        header.file_meta.TransferSyntaxUID = _SYNTAX_OF_ENCODING[
            implicit, little_endian
        ]
    syntax = header.file_meta.TransferSyntaxUID
    decoder = get_decoder(syntax)
    lacks_gdcm = any(need.startswith("gdcm") for need in decoder.missing_dependencies)
    if lacks_gdcm and not decoder.is_available:
        raise ValueError(
            f"its compression ({syntax.name}) needs a decoder; "
            "install the extra with: pip install 'cfrcf[dicom]'"
        )
    return header.pixel_array
