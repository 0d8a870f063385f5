"""Everything that vaultd checks and writes, in order. This is where it is extended."""

from __future__ import annotations

from typing import Any

from vaultd.audit import check as verdicts
from vaultd.audit import code_findings, dismissals, reply_files
from vaultd.code import index as code
from vaultd.conflicts import check as conflicts
from vaultd.lineage import changed_sources, duplicates
from vaultd.lineage import standing as lineage
from vaultd.links import backlinks, orphans, wiki
from vaultd.links import broken as links
from vaultd.links import report as links_report
from vaultd.memory import ask, briefs, oversized, subjects
from vaultd.model import Kind
from vaultd.moves import observed
from vaultd.overview import activity, index
from vaultd.references import check as references
from vaultd.references import queries
from vaultd.reports.health import health_report
from vaultd.reports.writer import Output
from vaultd.search import documents, indexing
from vaultd.store import notes, repository, site_drafts
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check
from vaultd.store.workspace import Workspace

# Each changed file is stored by every check. They recheck in this order, so each may use the
# results of those above it.
CHECKS: tuple[Check[Any], ...] = (
    repository.CHECK,
    notes.CHECK,
    site_drafts.CHECK,
    lineage.CHECK,
    subjects.CHECK,
    code.CHECK,
    references.CHECK,
    links.CHECK,
    orphans.CHECK,
    orphans.ATTACHMENTS_CHECK,
    wiki.CHECK,
    changed_sources.CHECK,
    queries.CHECK,
    conflicts.CHECK,
    verdicts.CHECK,
    code_findings.CHECK,
    dismissals.CHECK,
    reply_files.CHECK,
    duplicates.CHECK,
    oversized.CHECK,
    observed.HEADINGS_CHECK,
    documents.CHECK,
    ask.CHECK,
    briefs.CHECK,
    activity.CHECK,
)

# As reports list them. A check's kind that is not named here comes after these.
_KINDS_IN_ORDER = """
    broken-link broken-heading broken-block negation option-group revision outdated
    unmerged unreadable bad-frontmatter bad-lineage bad-fact
    pending-review stale unlisted links-to-archived duplicate ambiguous-link
    uncited-source unlinked-page orphan
"""
_RAISED = {kind.name: kind for check in CHECKS for kind in check.kinds}
KINDS: dict[str, Kind] = {name: _RAISED[name] for name in _KINDS_IN_ORDER.split()} | _RAISED


def _offer_packet(workspace: Workspace, catalog: Catalog) -> str:
    from vaultd.audit.pending import pending

    return reply_files.offer(pending(workspace, lambda work: work(catalog), enough=1))


# In order of writing, the most urgent first. The search index is slow, so it comes late, but before
# the answers that search it.
OUTPUTS: tuple[Output, ...] = (
    reply_files.OUTPUT,
    verdicts.OUTPUT,
    links_report.OUTPUT,
    dismissals.CONFLICTS_REPORT,
    backlinks.OUTPUT,
    health_report(KINDS.values()),
    index.OUTPUT,
    activity.OUTPUT,
    briefs.OUTPUT,
    indexing.OUTPUT,
    ask.answers_output(_offer_packet),
)
