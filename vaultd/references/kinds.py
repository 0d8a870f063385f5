"""The kind of finding for a name that leads nowhere."""

from vaultd.model import Kind

BROKEN_REFERENCE = Kind(
    "broken-reference",
    "warning",
    report="health",
    title="Broken references",
    meaning="A note names a file, script, function or the like that the repository lacks.",
    remedy="Name what is there now, or say that it is planned or was removed.",
)
