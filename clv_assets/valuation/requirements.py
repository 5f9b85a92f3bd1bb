"""What the settings of this domain need of the project's other sections."""

from clv_assets.core.errors import InputError
from clv_assets.core.project import Project


def check_settings(project: Project) -> None:
    sections = {
        "[valuation]": project.valuation,
        "[[deals]]": project.deals,
        "[retention_offer]": project.retention_offer,
    }
    for name, given in sections.items():
        if given and not (project.transactions or project.subscriptions):
            raise InputError(f"{name} rests on what customers are worth. Add [transactions] or [subscriptions].")
    names = [deal.name for deal in project.deals]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f'Two [[deals]] have the name "{repeated[0]}". Give each its own.')
    rate = project.value.annual_discount_rate
    if project.valuation and (growth := project.valuation.terminal_growth or 0) >= rate:
        raise InputError(
            f"terminal_growth under [valuation] ({growth:g}) must be below annual_discount_rate under [value] "
            f"({rate:g}), or the firm would be worth an infinite sum. Lower the first or raise the second."
        )
