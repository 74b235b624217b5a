"""A line as cells, for the files whose cells are wider than a character: heights and layers."""

import re
import unicodedata

# A spreadsheet's errors, such as #N/A and #REF!, must not pass for comments.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*|^\s*```.*")
_UNSEEN = dict.fromkeys(map(ord, '"\x1a\ufeff'))


def cells_of(line: str) -> list[str]:
    """Without the comment. A spreadsheet's empty cells count, and runs of spaces do not."""
    text = _COMMENT.sub("", unicodedata.normalize("NFKC", line).translate(_UNSEEN))
    delimiter = max(",;\t", key=text.count)
    cells = [cell.strip() for cell in text.split(delimiter)]
    if any(" " in cell for cell in cells):
        return text.replace(delimiter, " ").split()
    return cells if any(cells) else []
