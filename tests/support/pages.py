"""The examples in the docs."""

import re


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def run_sql(reel, page):
    statements = re.findall(r"\S.*?;", re.sub(r"--.*", "", "".join(blocks(page, "sql"))), re.DOTALL)
    return [reel.execute(statement) for statement in statements]
