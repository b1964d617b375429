"""Every sentence that a result says. Nothing here computes a figure."""

PLACEHOLDER_WARNING = (
    "Placeholder: these cases are generated, and their author also wrote the rules. "
    "The figures show that the workbook runs, and say nothing of any detector on real cases."
)
