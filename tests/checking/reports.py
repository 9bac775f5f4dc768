"""Reading what the programs of this folder print on standard error."""

import re


def sections(errors, source):
    """Each case's text by name, with labels for source lines and no addresses."""
    lines = source.read_text().splitlines()

    def label(found):
        return lines[int(found[1]) - 1].partition("// ")[2] or "?"

    text = re.sub(rf"\S*{source.name}:(\d+)", label, errors)
    text = re.sub(r"address 0x\w+, | at 0x\w+", "", text)
    return dict(re.findall(r"^== (\w+)\n(.*?)(?=^== |\Z)", text, re.M | re.S))


def outcomes(section):
    return re.findall(r"^-> (.*)", section, re.M)
