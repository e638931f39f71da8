"""Every source format. To add one, declare a `SourceFormat` beside its reader and list it here."""

from rowsift.sources.dbase.declaration import DBASE
from rowsift.sources.declaration import SourceFormat
from rowsift.sources.delimited.declaration import CSV, FIXED_WIDTH
from rowsift.sources.json.declaration import JSON, JSON_LINES
from rowsift.sources.markup.declaration import HTML, MHTML, SPREADSHEETML, XML
from rowsift.sources.parquet.declaration import PARQUET
from rowsift.sources.spreadsheets.declaration import ODS, XLS, XLSB
from rowsift.sources.xlsx.declaration import XLSX

# The first to recognise a file reads it. CSV takes any text, so it comes last.
FORMATS = (XLSX, XLS, XLSB, ODS, PARQUET, DBASE, HTML, MHTML, SPREADSHEETML, XML, JSON, JSON_LINES, FIXED_WIDTH, CSV)

# A table handed over from Python is no file, so it is neither recognised nor opened.
FRAME = SourceFormat("frame", "a data frame", (), recognises=lambda _: False, open=lambda _: [], may_hold_json=True)

_BY_NAME = {declaration.name: declaration for declaration in (*FORMATS, FRAME)}


def format_named(name: str) -> SourceFormat:
    return _BY_NAME[name]
