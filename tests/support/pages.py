"""The examples in the docs."""

import re


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def statements(script):
    return re.findall(r"\S.*?;", re.sub(r"--.*", "", script), re.DOTALL)


def run_sql(reel, page):
    return [reel.execute(statement) for statement in statements("".join(blocks(page, "sql")))]
