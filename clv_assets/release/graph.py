"""The part of each domain that one project switches on."""

from collections.abc import Sequence

from clv_assets.core.checks import soundness_check
from clv_assets.core.domain import Domain
from clv_assets.core.project import Project
from clv_assets.core.results import Results
from clv_assets.core.sections import Headline, Section
from clv_assets.core.shared_tables import SHARED_TABLES
from clv_assets.release.data_section import data_section


class Graph:
    def __init__(self, domains: Sequence[Domain], project: Project) -> None:
        switched_on = [(domain, assets) for domain in domains if (assets := domain.assets(project))]
        self._domains = [domain for domain, _ in switched_on]
        self.assets = [asset for _, assets in switched_on for asset in assets]
        self.names = [asset.key.path[-1] for asset in self.assets]
        self.tables = {table.name: table for table in [*SHARED_TABLES, *(t for it in domains for t in it.tables)]}
        self.checks = [soundness_check(name, self.tables) for name in self.names]
        self.checks += [check for domain in domains for check in domain.checks if check.asset in self.names]

    def headlines(self, results: Results) -> list[Headline]:
        return sorted((it for domain in self._domains for it in domain.headlines(results)), key=lambda it: it.order)

    def sections(self, results: Results) -> list[Section]:
        sections = [section for domain in self._domains for section in domain.sections(results)]
        return sorted([*sections, data_section(results)], key=lambda section: (section.folded, section.order))
