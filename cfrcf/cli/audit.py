"""``cfrcf audit``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .console import note, say, show_table
from .data_options import Data, Outside

if TYPE_CHECKING:
    from ..datasets import Dataset
    from ..evaluation import Audit


def audit(data: Data, test: Outside = None) -> None:
    """Find duplicates, leaks and shortcuts, without training a network."""
    from ..evaluation import sketch, with_outside_set
    from ..report import tables

    dataset = data.load(sketch)
    names = dataset.names
    if test:
        note("", "The outside set:")
        outside = data.at(test).load(sketch)
        dataset, _ = with_outside_set(dataset, outside)
        names = names + [f"{test.resolve().name}/{name}" for name in outside.names]
    result = run_audit(dataset, dataset.images, with_split=True)
    print()
    if result.probes:
        show_table(*tables.probe_table(result))
    show_findings(result, names)


def run_audit(dataset: "Dataset", sketches: Any, with_split: bool) -> "Audit":
    """Audit a data set, and its split if that will be used."""
    import joblib

    from .. import evaluation

    note("Looking for copies and shortcuts")
    splits = dataset.splits if with_split else None
    with joblib.parallel_config(backend="sequential"):  # Too small for a cluster.
        return evaluation.audit(
            sketches, dataset.labels, dataset.groups, splits, dataset.paths
        )


def show_findings(result: "Audit", names: Sequence[str] = ()) -> None:
    """Print the findings and the verdict; given names, the files concerned too."""
    from ..report import audit_text

    findings = audit_text.findings(result)
    for finding in findings:
        say(finding.found)
        for images in finding.images if names else ():
            print("   ", ", ".join(names[index] for index in images))
        say(finding.advice, indent="  ")
        print()
    if not names and any(finding.images for finding in findings):
        say("'cfrcf audit' names the files at fault.")
    say(audit_text.verdict(result))
