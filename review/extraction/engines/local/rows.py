from review.extraction.answers import Cell, Row
from review.extraction.doctypes import Field
from review.extraction.kinds import TEXTUAL
from review.extraction.labels import Labels
from review.extraction.support import printed_values
from review.extraction.values import as_text


def rows_of(table: Field, labels: Labels) -> list[Row]:
    source, rows = labels.source, []
    for header in labels.headers[table.name]:
        for line in source.lines[header.line + 1 :]:
            if len(line.cells) != len(header.cells) or labels.header_above(table, line.index) is not header:
                break
            cells = {}
            for cell, names in zip(line.cells, header.cells.values(), strict=True):
                for column in (column for column in table.columns if column.name in names):
                    printed = [found.readings[0] for found in printed_values(column, cell, source)]
                    for value in [source[cell]] if column.kind in TEXTUAL else printed[:1]:
                        cells[column.name] = Cell(column=column.name, value=as_text(value))
            rows.append(Row(field=table.name, quote=line.line.text, cells=tuple(cells.values())))
    return rows
