"""Headers that are hard to tell from titles and from records."""

import pytest

FOUR_COLUMNS = "column_1|column_2|column_3|column_4"
# name: the text, the names with `|` between them, and the lines of the records.
TABLES = {
    "counters over decimals": ("1,2,3,4\n0.5,1.2,3.5,7.7\n0.7,1.5,2.5,6.2\n", "1|2|3|4", [2, 3]),
    "counters over all kinds": ("1,2,3,4\n1,Ann,Oslo,3.50\n2,Bo,Rome,4.25\n", "1|2|3|4", [2, 3]),
    "counters after a name": ("Shop,1,2,3\nLeeds,120,135,150\nYork,80,95,70\n", "Shop|1|2|3", [2, 3]),
    "counters after a blank corner": (",1,2,3\n1,50,2,0\n2,3,47,1\n", "column_1|1|2|3", [2, 3]),
    "counters in a group": (",Week,,\n,1,2,3\nYork,80,95,70\nHull,10,25,30\n", "column_1|1|2|3", [3, 4]),
    "counters that are data": ("1,2,3\n4,5,6\n7,8,9\n", "column_1|column_2|column_3", [1, 2, 3]),
    "counters under names": ("State,Men,Women\n(1),(2),(3)\nGoa,350,340\nAssam,425,410\n", "State|Men|Women", [3, 4]),
    "a small first record": ("a,b,c\n1,2,3\n40,50,60\n70,80,90\n", "a|b|c", [2, 3, 4]),
    "a phrase as subtitle": ("Quarter one,April to June,\nWho,With,Why\nAnn,Acme,Trade\n", "Who|With|Why", [3]),
    "words as subtitle": ("Region,North,\nName,Role,Town\nAnn,Clerk,Leeds\n", "Name|Role|Town", [3]),
    "a subtitle as wide as the table": ("Staff,March 2026\nName,Team\nAnn,Sales\n", "Name|Team", [3]),
    "a subtitle and a unit": ("Wales,,Thousands\n,2024,2025\nMen,18,17\nWomen,91,92\n", "column_1|2024|2025", [3, 4]),
    "last names missing": ("fruit,hue,,\nfig,red,a,b\nlime,green,c,d\n", "fruit|hue|column_3|column_4", [2, 3]),
    "first names missing": (",,team,city\nAnn,Lee,a,Oslo\nBo,Park,b,Rome\n", "column_1|column_2|team|city", [2, 3]),
    "one name of two": ("name,\nAnn,Oslo\nBo,Rome\n", "name|column_2", [2, 3]),
    "one name of two over numbers": ("id,\n1,Oslo\n2,Rome\n", "id|column_2", [2, 3]),
    "names missing over a bad record": (
        "date,amount,,\nsoon,n/a,Shop,card\n2026-01-02,5,Bus,card\n2026-01-03,6,Tea,cash\n",
        "date|amount|column_3|column_4",
        [2, 3, 4],
    ),
    "records that are names of columns": ("Field,Meaning\nName,Type\nDate,Status\n", "Field|Meaning", [2, 3]),
    "dates under a group": (
        ";As of;As of\n;31.03.2025;31.03.2026\nFir;120;135\nOak;80;95\n",
        "column_1|As of 31.03.2025|As of 31.03.2026",
        [3, 4],
    ),
    "one date under its name": ("Trees;\n;As of\n;31.03.2026\nFir;120\nOak;80\n", "column_1|As of 31.03.2026", [4, 5]),
    "attributes above old years": (
        "Series,Rain\nCode,RX\nSet,W7\nUnit,\nIssued,02-01-2026\nNotes,\n1790,3.5\n1791,4.1\n1792,2.9\n",
        "Series|Rain",
        [7, 8, 9],
    ),
    "few attributes with a release day": (
        "Label;Output;Flag\nKey;0105;\nUpdated;05/04/2026 08:45;\nPeriod;;\n"
        "2026-02;94.9;A\n2026-01;95.9;A\n2025-12;96.1;A\n",
        "Label|Output|Flag",
        [5, 6, 7],
    ),
    "a date among the groups": (
        'Area,"April 1, 2020",,Estimate,\n,Count,Base,2021,2022\nFir,120,125,130,135\nOak,80,85,90,95\n',
        "Area|April 1, 2020 Count|April 1, 2020 Base|Estimate 2021|Estimate 2022",
        [3, 4],
    ),
    "a dated title above aligned columns": (
        "Rain by month\nLast changed 01-Nov-2026 10:40\nyear  jan  feb  mar  apr  may  jun  jul\n"
        + "".join(f"{year}  7.3  6.8  8.5  1.1  4.5  7.1  8.8\n" for year in range(1884, 1887)),
        "year|jan|feb|mar|apr|may|jun|jul",
        [4, 5, 6],
    ),
    "a summary above two records": (
        "4417;01/01/2026;31/01/2026;2;12,50\n\nDay;Shop;Amount\n20/01/2026;Tea;-3,50\n21/01/2026;Bus;-2,00\n",
        "Day|Shop|Amount",
        [4, 5],
    ),
    "a place above its series": (
        "lat,lon,height,zone\n52.5,13.4,38,GMT\n\nday,heat,rain\n" + "2026-03-01,4.1,0\n" * 3,
        "day|heat|rain",
        [5, 6, 7],
    ),
    "a place as wide as its series": (
        "Source,Lat,Lon\nSky,39.7,-104.9\nYear,Hour,Sun\n2020,0,0\n2020,1,0\n2020,2,5\n",
        "Year|Hour|Sun",
        [4, 5, 6],
    ),
    "a logger's line": ("LOG,North,1234,v2,Hourly\nday,heat\n" + "2026-03-01,4.1\n" * 3, "day|heat", [3, 4, 5]),
    "a title on each page": ("Stock,,Page 1\nk,n,m\na,4,1\nStock,,Page 2\nk,n,m\nb,2,3\n", "k|n|m", [3, 6]),
    "spaces under titles": (
        "Oxford\nThe station is 63 metres above the sea.\n yyyy mm  rain\n" + " 2025  1  80.2\n" * 3,
        "yyyy|mm|rain",
        [4, 5, 6],
    ),
    "spaces under a commented header": ("# A note.\n#\n# year ppm\n" + "2025 42.8\n" * 3, "year|ppm", [4, 5, 6]),
    "a first record that counts": ("id,wing,room\n1,2,3\n2,A,17\n3,B,25\n", "id|wing|room", [2, 3, 4]),
    "a first record with words for columns": (
        "Who,Topic,\nAnn,Data,Team name\nBo,Tax,Late\n",
        "Who|Topic|column_3",
        [2, 3],
    ),
    "a list of series above them": (
        "id,label,about\nFX,USD,Daily rate\n\nValues\nday,FX\n" + "2026-03-02,1.37\n" * 3,
        "day|FX",
        [6, 7, 8],
    ),
    "attributes above months": (
        ",Jobs,Pay\n,All,All\nUnit,000,000\nKind,Trend,Trend\nEvery,Month,Month\n" + "Jan-2026,14.1,5\n" * 3,
        "column_1|Jobs|Pay",
        [6, 7, 8],
    ),
    "spaces in a log": (
        "#Version: 1.0\n#Fields: date path status\n" + "2026-03-01 /a 200\n" * 3,
        "date|path|status",
        [3, 4, 5],
    ),
    "spaces between words": ("name city team\n" + "Ann Oslo red\nBo Rome blue\n" * 2, "name|city|team", [2, 3, 4, 5]),
    "aligned phrases": (
        "Full name   City       Paid\nAnn Lee     New York   10.50  \nBo          Rome        7.00\n",
        "Full name|City|Paid",
        [2, 3],
    ),
    "a failed first reading": ("time,temp,hum\n,ERR,ERR\n10:01,20.5,40\n10:02,20.6,41\n", "time|temp|hum", [2, 3, 4]),
    "a first record of excuses": ("who,q1,q2\n,absent,ill\nBob,5,4\nCy,6,3\n", "who|q1|q2", [2, 3, 4]),
    "a first record of one word": ("a,b,c\nERR,ERR,ERR\n10,20,40\n11,21,41\n", "a|b|c", [2, 3, 4]),
    "one unit for all": ("who,net,tare\n,kg,kg\nBob,5,4\nCy,6,3\n", "who|net kg|tare kg", [3, 4]),
    "a short account line": ("Konto;DE12;EUR\n" + "02/01/2026;Card;Shop;-3,80\n" * 3, FOUR_COLUMNS, [2, 3, 4]),
    "a padded account line": ("Account;12345678;EUR;\n" + "02/01/2026;Card;Shop;-3,80\n" * 2, FOUR_COLUMNS, [2, 3]),
    "a wide account line": (
        "Compte;****1234;31/03/2026;4 210,55\n" + "01/03/2026;Shop;-3,80\n" * 3,
        "column_1|column_2|column_3",
        [2, 3, 4],
    ),
    "a meter and a day as names": (
        "Day;Fee;12345678;31.03.2026\n" + "01/03/2026;2,50;7\n" * 3,
        "Day|Fee|12345678|31.03.2026",
        [2, 3, 4],
    ),
    "rates as names": ("Day;Fee;Kind;0,25\n" + "01/03/2026;2,50;a\n" * 3, "Day|Fee|Kind|0,25", [2, 3, 4]),
    "responses under questions": (
        "id,day,Happy?,Why?\n,,Response,Open-Ended Response\n11,2026-03-01,Yes,Fast\n12,2026-03-02,No,\n",
        "id|day|Happy? Response|Why? Open-Ended Response",
        [3, 4],
    ),
    "boxes under a question": (
        "id,day,ip,os,Use?,\n,,,,Mail,Phone\n11,2026-03-01,a,x,Mail,\n12,2026-03-02,b,y,,Phone\n",
        "id|day|ip|os|Use? Mail|Use? Phone",
        [3, 4],
    ),
    "a first respondent with no id": (
        "id,day,Happy?,Why?\n,,Maybe,Slow\n11,2026-03-01,Yes,Fast\n12,2026-03-02,No,\n",
        "id|day|Happy?|Why?",
        [2, 3, 4],
    ),
    "a first record that is a response": (
        "id,day,kind\n,,Response\n11,2026-03-01,Request\n12,2026-03-02,Response\n",
        "id|day|kind",
        [2, 3, 4],
    ),
    "a first record that ticks named boxes": (
        "id,day,a,b\n,,Mail,Phone\n11,2026-03-01,Mail,\n12,2026-03-02,,Phone\n",
        "id|day|a|b",
        [2, 3, 4],
    ),
    "a list of sizes": ("Size\n10 x 20\n30 x 40\n5 x 6\n", "Size", [2, 3, 4]),
    "a list of names": ("Full legal name\n" + "Ann Mary Lee\nBo Jun Park\n" * 3, "Full legal name", [2, 3, 4, 5, 6, 7]),
}


@pytest.mark.parametrize("name", TABLES)
def test_header(read, read_source, block_bytes, name):
    text, names, lines = TABLES[name]
    table = read(text)
    assert ("|".join(table.names), table.lines, table.broken) == (names, lines, {})
    block_bytes(7)
    assert read_source(table.source) == table


def test_a_note_says_when_rows_are_joined_into_the_header(read):
    text = "who,net,tare\n,kg,kg\nBob,5,4\nCy,6,3\n"
    assert read(text).info.notes[0].startswith("Joined 2 rows")
    assert read(text, header_rows=2).info.notes == read("id,k\n---,---\n1,a\n").info.notes == ()


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("cp1252", ["£1200.50", "£3.20", "£45.00"]),
        ("cp1252", ["Nestlé", "…", "£000s", "Children’s"]),
        ("cp1251", ["Дата", "Сумма"]),
        ("cp1253", ["Ημερομηνία", "Ποσό"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk", "Płatność"]),
        ("gb18030", ["交易时间", "金额", "交易对方"]),
    ],
)
def test_a_few_accented_cells_name_the_encoding(read, encoding, cells):
    text = "id,k\n" + "".join(f"1,{cell}\n" for cell in cells)
    assert [cell for _, cell in read(text.encode(encoding)).rows] == cells
