"""How a source format is declared, so that opening, folders, the `format` option and the docs all follow."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct

from rowsift.blocks import Source
from rowsift.sources.decoding import Text
from rowsift.sources.inputs import Input, data_suffix
from rowsift.sources.options import ReadOptions

# The read options of any format that holds rows of cells, among which a table is found.
TABLE_OPTIONS = ("table_number", "header_line", "header_rows", "keep_footer")

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_HEAD_BYTES = 4096


class SourceFile:
    """A file whose format is to be told, already unpacked if it was compressed. Each view is worked out once."""

    def __init__(self, origin: Input, options: ReadOptions, previous: Source | None = None) -> None:
        self.origin = origin
        self.options = options
        self.previous = previous
        """The source that was opened just before, with the same options."""
        self.name = origin.name
        self.suffix = data_suffix(origin.name)

    @cached_property
    def head(self) -> bytes:
        """The first 4 kB, as they are stored."""
        return self.origin.head(_HEAD_BYTES)

    @cached_property
    def seekable(self) -> Input:
        """The same bytes as a plain file on disk, at `path`, for libraries that open files themselves."""
        return self.origin.as_plain_file()

    @property
    def is_zip(self) -> bool:
        return self.head.startswith(_ZIP_STARTS)

    @cached_property
    def zip_members(self) -> list[str]:
        """The names of the files inside, or none if it is not a zip file."""
        return self.seekable.zip_members() if self.is_zip else []

    @cached_property
    def text(self) -> Text:
        is_typed = "encoding" in self.options.typed_keys
        return Text(self.origin, self.options.encoding, is_remembered=not is_typed)

    @cached_property
    def text_head(self) -> bytes:
        """The first 128 kB of the text, as UTF-8 with no byte order mark."""
        return self.text.head()


class SourceFormat(Struct, frozen=True):
    """One kind of file that can be read. `registry.py` lists them all."""

    name: str
    """Its value of the `format` option."""
    title: str
    """What an analyst calls it, such as "an Excel workbook"."""
    suffixes: tuple[str, ...]
    """A file in a folder or zip that has one of these is data."""
    recognises: Callable[[SourceFile], bool]
    """Whether a file is of this format, by its content. It is asked of every file, so it must be quick."""
    open: Callable[[SourceFile], Sequence[Source]]
    """A source for each table to read. It imports the reader, so that formats cost nothing until they are used."""
    options: tuple[str, ...] = ()
    """The read options that apply, besides `format`."""
    is_text: bool = False
    """Binary formats are asked first, and one that recognises a file outranks the `format` option."""
    is_keyed: bool = False
    """Whether each record names its own columns, so that one may come late."""
    may_hold_json: bool = False
    """Whether nested values come out as JSON text."""
    header_unit: str | None = None
    """"line" or "row", where the header is one of the rows and has to be found."""
