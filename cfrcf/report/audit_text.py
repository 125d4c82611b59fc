"""An audit in plain words: what was found, and what to do about it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..datasets.wording import count, quoted
from ..evaluation import Audit
from .tables import CLUES, with_interval

_SAME_SOURCE = (
    "Take all classes from the same sources, or confirm the score with --test"
)
_ADVICE = {
    "border": "Look for text, markers, frames or cropping that differ between the "
    f"classes, and remove them. {_SAME_SOURCE} on another site's images.",
    "thumbnail": "Unless the disease is that gross, the classes differ in brightness, "
    f"framing or a marker. {_SAME_SOURCE} on another site's images.",
    "spot": "Look for a marker that one class has at a fixed place, and remove it.",
}
_FILE_ADVICE = (
    "The classes were probably collected or exported in different ways, which leaves "
    f"traces in the pixels that converting cannot undo. {_SAME_SOURCE}."
)


class Finding(NamedTuple):
    """One thing that an audit found.

    Attributes
    ----------
    topic : str
        A few words.
    found, advice : str
        Sentences.
    images : list of list of int
        The images of each picture or patient concerned.
    """

    topic: str
    found: str
    advice: str
    images: Sequence[list[int]] = ()


def findings(audit: Audit) -> list[Finding]:
    """Say what is wrong with a data set, and what to do. Clean data gets nothing.

    Parameters
    ----------
    audit : Audit

    Returns
    -------
    list of Finding
    """
    return [*_leaks(audit), *_shortcuts(audit)]


def verdict(audit: Audit) -> str:
    """Sum an audit up in one sentence."""
    if topics := [finding.topic for finding in findings(audit)]:
        return f"The audit found {count(len(topics), 'concern')}: {'; '.join(topics)}."
    return "The audit found no leak, no conflicting label and no shortcut."


def _leaks(audit: Audit) -> Iterator[Finding]:
    if not audit.knows_patients:
        yield Finding(
            "no patient IDs",
            "No patients are known, so only the copies of one picture stay together. "
            "If anyone has several images, scores are too high.",
            "Give a sheet with a 'patient' column, or use --patient-pattern.",
        )
    if parts := audit.parts_without_patients:
        yield Finding(
            "a part without patient IDs",
            f"No patients are known in the part {quoted(parts)}, so another image of a "
            "test patient may be trained on.",
            "Give that part the IDs too, unless it comes from other people.",
        )
    if sets := audit.patients_across_splits:
        yield Finding(
            "patients across the split",
            f"The split has {count(len(sets), 'patient')} in more than one part.",
            "Move each patient to one part, or use folds. cfrcf never trains on a "
            "patient whom it tests.",
            sets,
        )
    if sets := audit.copies_across_splits:
        yield Finding(
            "copies across the split",
            f"The split has {count(len(sets), 'picture')} in more than one part.",
            "Keep each in one part. cfrcf leaves a test image's copies, and their "
            "patients, out of training; other tools will score too high.",
            sets,
        )
    if sets := audit.copies_across_labels:
        yield Finding(
            "conflicting labels",
            f"The data has {count(len(sets), 'picture')} under more than one label.",
            "Correct the labels, or remove these images.",
            sets,
        )
    if sets := audit.copies_across_patients:
        how = (
            "under more than one patient" if audit.knows_patients else "more than once"
        )
        yield Finding(
            "duplicates",
            f"The data has {count(len(sets), 'picture')} {how}, in "
            f"{count(sum(map(len, sets)), 'image')}.",
            "cfrcf keeps the copies, and their patients, in one fold. Merge or remove "
            "them before you use another tool.",
            sets,
        )


def _shortcuts(audit: Audit) -> Iterator[Finding]:
    if not audit.probes:
        yield Finding(
            "too few patients to test for shortcuts",
            "A class has fewer than five patients, so no shortcut could be tested.",
            "Add patients.",
        )
    shortcuts = {
        name: f"{CLUES[name].lower()} alone, with AUC "
        + with_interval(p.auc, p.interval)
        + ("" if p.label is None else f" for {p.label} against the rest")
        for name, p in audit.probes.items()
        if p.is_shortcut
    }
    for name, advice in _ADVICE.items():
        if name in shortcuts:
            found = f"The label follows from the {shortcuts.pop(name)}."
            yield Finding(f"a shortcut in the {CLUES[name].lower()}", found, advice)
    if shortcuts:
        yield Finding(
            f"a shortcut in the files ({', '.join(shortcuts)})",
            f"The label follows from the {'; and from the '.join(shortcuts.values())}.",
            _FILE_ADVICE,
        )
