"""Exports as people send them, read with nothing configured."""

import random

import pytest

import rowsift
from rowsift.errors import RowsiftError
from rowsift.sources import READ_OPTIONS
from rowsift.sources.delimited.dialect import Dialect
from tests.support import FUZZ, write

# name: the text, the table with `|` between cells, and the kinds of broken records by line.
LAYOUTS = {
    "plain text table": ("name,city\nAnn,Oslo\nBo,Rome\n", "name|city\nAnn|Oslo\nBo|Rome"),
    "header only": ("id,name\n", "id|name"),
    "no final line end": ("a,b\n1,2", "a|b\n1|2"),
    "decimal commas": ("a;b\n1,5;2,5\n3,5;4,5\n", "a|b\n1,5|2,5\n3,5|4,5"),
    "decimal commas and no header": ("1,5;2,5\n3,5;4,5\n", "column_1|column_2\n1,5|2,5\n3,5|4,5"),
    "commas in every tabbed row": ("a, b\tc\nx, y\t1\nz, w\t2\n", "a, b|c\nx, y|1\nz, w|2"),
    "semicolons inside cells": ("id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", "id|tags\n1|a;b;c\n2|d;e;f\n3|g;h;i"),
    "spaces": ('id name n\n1 "Ann Lee" 3\n2 Bo 4\n', "id|name|n\n1|Ann Lee|3\n2|Bo|4"),
    "aligned spaces": ("  x     y\n  1   2.5\n 10  13.5 \n", "x|y\n1|2.5\n10|13.5"),
    "tildes": ("id~name\n1~Ann\n2~Bo\n", "id|name\n1|Ann\n2|Bo"),
    "two pipes": ("a||b||c\n1||||3\n4||x||6\n", "a|b|c\n1||3\n4|x|6"),
    "two colons": ("id::at\n1::10:30\n2::11:30\n", "id|at\n1|10:30\n2|11:30"),
    "an empty column between pipes": ("a|b||d\n1|2||4\n5|6||8\n", "a|b|column_3|d\n1|2||4\n5|6||8"),
    "an empty column in every record": ("a|b|c\nAnn||Lee\nBo||Ray\nCy||Fox\n", "a|b|c\nAnn||Lee\nBo||Ray\nCy||Fox"),
    "two colons under one name": ("symbol\nstd::map\nstd::set\nstd::list\n", "symbol\nstd::map\nstd::set\nstd::list"),
    "three words under a phrase": (
        "Customer First Name\n" + "Mary Ann Lee\n" * 5,
        "Customer First Name" + "\nMary Ann Lee" * 5,
    ),
    "a data dictionary": (
        "name,type,description\nid,int,Key\ntype,text,Name\nqty,int,Count\n",
        "name|type|description\nid|int|Key\ntype|text|Name\nqty|int|Count",
    ),
    "two colons in every row": ("1,std::map\n2,std::set\n", "column_1|column_2\n1|std::map\n2|std::set"),
    "space after delimiter": ('id, name, n\n1, "Lee, Ann", 3\n2, Bo, 4\n', "id|name|n\n1|Lee, Ann|3\n2|Bo|4"),
    "a few padded cells": ("id,name\n1, Ann \n2,Bo\n", "id|name\n1| Ann \n2|Bo"),
    "single quotes": ("'id','name'\n'1','Lee, Ann'\n'2','O''Neil'\n", "id|name\n1|Lee, Ann\n2|O'Neil"),
    "apostrophes": ("id,name\n1,'t Hart\n2,Jones'\n3,O'Neil\n", "id|name\n1|'t Hart\n2|Jones'\n3|O'Neil"),
    "backslash escapes": ('id,t\n1,"say \\"hi\\", ok"\n2,"C:\\dir"\n', 'id|t\n1|say "hi", ok\n2|C:\\dir'),
    "escaped delimiters": ("id,t\n1,a\\,b\n2,c\n", "id|t\n1|a,b\n2|c"),
    "path ending in a backslash": ('id,t\n1,"C:\\dir\\"\n2,"D:\\"\n', "id|t\n1|C:\\dir\\\n2|D:\\"),
    "tabs with loose quotes": ('id\tt\n1\t"Up" he said\n2\t"Go" now\n', 'id|t\n1|"Up" he said\n2|"Go" now'),
    "doubled carriage returns": ("a,b\r\r\n1,2\r\r\n3,4\r\r\n", "a|b\n1|2\n3|4"),
    "double spacing": ("a,b\n\n1,x\n\n2,y\n\n3,z\n", "a|b\n1|x\n2|y\n3|z"),
    "sep line": ("sep=;\na;b\n1,5;2\n", "a|b\n1,5|2"),
    "first cell like zlib": ("a,b\nx^2,1\nx^3,2\n", "a|b\nx^2|1\nx^3|2"),
    "one column": ("tag\nred\ngreen;blue\nblack\ntag\n", "tag\nred\ngreen;blue\nblack\ntag"),
    "one column of names": ("name\nLee, Ann\nDoe, Jo\nPark, Zo\n", "name\nLee, Ann\nDoe, Jo\nPark, Zo"),
    "one column of words": ("Full name\nAnn Lee\nJo Doe\n", "Full name\nAnn Lee\nJo Doe"),
    "one column of decimals": ("amount\n1,5\n2,25\n3,5\n", "amount\n1,5\n2,25\n3,5"),
    "one column of times": (
        "Sent at\n2026-01-02 10:00\n2026-01-03 11:30\n",
        "Sent at\n2026-01-02 10:00\n2026-01-03 11:30",
    ),
    "one column and no header": ("1\n2\n3\n", "column_1\n1\n2\n3"),
    "padded title": ("Stock,,\n,,\nitem,n,site\nbolt,4,A\nnut,9,B\n", "item|n|site\nbolt|4|A\nnut|9|B"),
    "title with a comma": ("Sales, March 2026\nid,item,n\n1,a,2\n2,b,3\n", "id|item|n\n1|a|2\n2|b|3"),
    "title over a text table": ("Staff\nname,city\nAnn,Oslo\nBo,Rome\n", "name|city\nAnn|Oslo\nBo|Rome"),
    "padded metadata": (
        "Report,Stock,\nPrinted,2026-03-01,\nitem,n,site\nbolt,4,A\nnut,9,B\n",
        "item|n|site\nbolt|4|A\nnut|9|B",
    ),
    "metadata as wide as the table": (
        "Account:,123\nOwner:,Ann\n\nday,amount\n2026-01-02,5\n2026-01-03,6\n",
        "day|amount\n2026-01-02|5\n2026-01-03|6",
    ),
    "more metadata than records": (
        "Konto;DE12\nInhaber;Ann\nBank;Muster\nVon;01.01.2026\nBis;31.01.2026\nSaldo;5,00\n\n"
        "Tag;Text;Betrag;Währung\n02.01.2026;Miete;-5,00;EUR\n",
        "Tag|Text|Betrag|Währung\n02.01.2026|Miete|-5,00|EUR",
    ),
    "metadata with no gap": (
        "Konto;DE12\nInhaber;Ann\nVon;01.01.2026\nBis;31.01.2026\nSaldo;5,00\n"
        "Tag;Text;Betrag;Währung\n02.01.2026;Miete;-5,00;EUR\n03.01.2026;Lohn;9,00;EUR\n",
        "Tag|Text|Betrag|Währung\n02.01.2026|Miete|-5,00|EUR\n03.01.2026|Lohn|9,00|EUR",
    ),
    "summary above transactions": (
        "Description,,Summary\nOpening,,10.00\nCredits,,5.00\nDebits,,-2.00\nClosing,,13.00\n\n"
        "Date,Text,Amount,Balance\n01/02/2026,Opening,,10.00\n01/03/2026,Pay,5.00,15.00\n01/04/2026,Shop,-2.00,13.00\n",
        "Date|Text|Amount|Balance\n01/02/2026|Opening||10.00\n01/03/2026|Pay|5.00|15.00\n01/04/2026|Shop|-2.00|13.00",
    ),
    "account line above transactions": (
        "Account,Currency,Balance\n123,EUR,5.00\n\nDate,Text,Amount,Ref\n2026-01-02,Pay,5,a\n2026-01-03,Shop,2,b\n",
        "Date|Text|Amount|Ref\n2026-01-02|Pay|5|a\n2026-01-03|Shop|2|b",
    ),
    "account table with no gap": (
        "Account,Currency,Balance\n123,EUR,5.00\nDate,Text,Amount,Ref,Kind\n2026-01-02,Pay,5,a,x\n2026-01-03,Shop,2,b,y\n"
        "2026-01-04,Shop,3,c,y\n",
        "Date|Text|Amount|Ref|Kind\n2026-01-02|Pay|5|a|x\n2026-01-03|Shop|2|b|y\n2026-01-04|Shop|3|c|y",
    ),
    "comments": ("# made by x, v2\n# more\nid,n,k\n1,2,a\n# a remark\n3,4,b\n", "id|n|k\n1|2|a\n3|4|b"),
    "hashes that are data": ("#,tag\n1,a\n#2,b\n", "#|tag\n1|a\n#2|b"),
    "blank row under the header": ("id,k\n\n1,a\n2,b\n3,c\n", "id|k\n1|a\n2|b\n3|c"),
    "blank rows in a text table": ("a,b\nx,y\n\nz,w\nu,v\ns,t\n", "a|b\nx|y\nz|w\nu|v\ns|t"),
    "no header": (
        "2026-01-02,Shop,-3.80\n2026-01-03,Pay,5\n",
        "column_1|column_2|column_3\n2026-01-02|Shop|-3.80\n2026-01-03|Pay|5",
    ),
    "no header and a sparse start": (
        "1,,,\n2,a,b,5\n3,c,d,6\n",
        "column_1|column_2|column_3|column_4\n1|||\n2|a|b|5\n3|c|d|6",
    ),
    "no header and a title": (
        "Statement\n2026-01-02,Shop,3\n2026-01-03,Pay,5\n",
        "column_1|column_2|column_3\n2026-01-02|Shop|3\n2026-01-03|Pay|5",
    ),
    "no header and one record": ("2026-01-02,Shop,3\n", "column_1|column_2|column_3\n2026-01-02|Shop|3"),
    "years": ("land,2023,2024\nNO,1500,1600\nSE,2500,2600\n", "land|2023|2024\nNO|1500|1600\nSE|2500|2600"),
    "years that are data": ("Ann,1990,2020\nBo,1985,2019\n", "column_1|column_2|column_3\nAnn|1990|2020\nBo|1985|2019"),
    "dates as names": ("land,1/22/20,1/23/20\nNO,1,2\nSE,3,4\n", "land|1/22/20|1/23/20\nNO|1|2\nSE|3|4"),
    "numbered names": (",0,1,2\n0,.5,.6,.7\n1,.1,.2,.3\n", "column_1|0|1|2\n0|.5|.6|.7\n1|.1|.2|.3"),
    "index with no name": (",v\n0,a\n1,b\n", "column_1|v\n0|a\n1|b"),
    "row names from R": ('"x" "y"\n"1" 5 6\n"2" 7 8\n"3" 9 1\n', "column_1|x|y\n1|5|6\n2|7|8\n3|9|1"),
    "blank and repeated names": ("id,,id,id_2\n1,2,3,4\n", "id|column_2|id_3|id_2\n1|2|3|4"),
    "few names": (",v,,v\n1,a,1.1,c\n2,b,2.1,d\n", "column_1|v|column_3|v_2\n1|a|1.1|c\n2|b|2.1|d"),
    "name on two lines": ('id,"unit\nprice"\n1,2\n', "id|unit\nprice\n1|2"),
    "groups above names": (
        ",Sales,,Costs,\nland,Q1,Q2,Q1,Q2\nNO,1,2,3,4\nSE,5,6,7,8\n",
        "land|Sales Q1|Sales Q2|Costs Q1|Costs Q2\nNO|1|2|3|4\nSE|5|6|7|8",
    ),
    "names above subheadings": (
        "land,Sales,,Costs,\n,net,gross,net,gross\nNO,1,2,3,4\nSE,5,6,7,8\n",
        "land|Sales net|Sales gross|Costs net|Costs gross\nNO|1|2|3|4\nSE|5|6|7|8",
    ),
    "years above subheadings": (
        "land,2023,,2024,\n,men,women,men,women\nNO,1,2,3,4\nSE,5,6,7,8\n",
        "land|2023 men|2023 women|2024 men|2024 women\nNO|1|2|3|4\nSE|5|6|7|8",
    ),
    "units": ("t,depth\n(s),(m)\n1,2\n3,4\n", "t (s)|depth (m)\n1|2\n3|4"),
    "bare units": ("t,depth,heat\ns,m,K\n1,2,3\n4,5,6\n", "t s|depth m|heat K\n1|2|3\n4|5|6"),
    "bad first record": ("k,n,m\na,two,three\nb,1,2\nc,3,4\n", "k|n|m\na|two|three\nb|1|2\nc|3|4"),
    "first record of many words": (
        "id,a,b,c\nx1,tbd,tbd,tbd\nx2,1,2,3\nx3,4,5,6\n",
        "id|a|b|c\nx1|tbd|tbd|tbd\nx2|1|2|3\nx3|4|5|6",
    ),
    "rule under the header": ("id,k\n--,-----\n1,a\n2,b\n", "id|k\n1|a\n2|b"),
    "margins": (",,,\n,id,k,\n,1,a,\n,2,b,\n", "id|k\n1|a\n2|b"),
    "delimiter after each record": ("id,k\n1,a,\n2,b,\n", "id|k\n1|a\n2|b"),
    "delimiter after the header": ("id,k,\n1,a\n2,b\n", "id|k\n1|a\n2|b"),
    "empty cells left off": ("a,b,c,d\n1,2\n3,4,5,6\n7,8,9\n1,2\n", "a|b|c|d\n1|2||\n3|4|5|6\n7|8|9|\n1|2||"),
    "files joined": ("Stock,\nid,k\n1,a\nStock,\n\ufeffid,k\n2,b\n", "id|k\n1|a\n2|b"),
    "groups with their own headers": ("id,k\n1,a\n\nid,k\n2,b\n3,c\n4,d\n", "id|k\n1|a\n2|b\n3|c\n4|d"),
    "short and long": ("a,b,c\n1,2,3\n4,5\n6,7,\n8,9,1,\n", "a|b|c\n1|2|3\n6|7|", {3: "too short", 5: "too long"}),
    "unquoted decimal commas": ("k,n\na,1,50\nb,2,25\nc,3,10\n", "k|n", dict.fromkeys([2, 3, 4], "too long")),
    "one stray line at the end": ("a,b\n1,2\n\n1,2,3,4,5\n", "a|b\n1|2", {4: "too long"}),
    "inch marks": ('id,k\n1,5" pipe\n2,8" pipe\n', 'id|k\n1|5" pipe\n2|8" pipe'),
    "unclosed quote": ('id,k\n1,"Bo\n2,Cy\n3,"Di"\n', "id|k\n2|Cy\n3|Di", {2: "bad quote"}),
    "quotations": (
        'id,k\n1,"say "hi" now"\n2,"Firma "Nord""\n3,"Best" mug\n4,b\n',
        'id|k\n1|say "hi" now\n2|Firma "Nord"\n3|"Best" mug\n4|b',
    ),
    "quotes with two readings": ('id,k\n1,"a" or "b"\n2,b\n', "id|k\n2|b", {2: "bad quote"}),
    "escaped apostrophes": ('id,k\n1,"it\\\'s \\"ok\\""\n2,b\n', 'id|k\n1|it\'s "ok"\n2|b'),
    "quote closed by an inch mark": ('id,k\n1,"oops\n2,b\n3,5"\n4,c\n', 'id|k\n2|b\n3|5"\n4|c', {2: "bad quote"}),
    "record inside a bad cell": ('id,k\n1,"a "b" c\n2,inner\nend"\n3,d\n', "id|k\n3|d", {2: "bad quote"}),
    "commas in a cell of two lines": ('id,k\n1,"Hello\nworld, again"\n2,b\n', "id|k\n1|Hello\nworld, again\n2|b"),
    "total": ("k,a,b,n\nx,p,q,1\ny,r,s,2\nTotal,,,3\n", "k|a|b|n\nx|p|q|1\ny|r|s|2", {4: "total"}),
    "full row named total": ("k,a,n\nx,1,1\nTotal,2,3\n", "k|a|n\nx|1|1\nTotal|2|3"),
    "incomplete last record": ("k,a,b\nx,1,2\ny,3,4\nZed,,\n", "k|a|b\nx|1|2\ny|3|4\nZed||"),
    "footnotes": (
        "k,a,b\nx,1,2\ny,3,4\n,,\nSource: stores,,\n* estimated,,\n",
        "k|a|b\nx|1|2\ny|3|4",
        {5: "footnote", 6: "footnote"},
    ),
    "incomplete record above a footnote": (
        "k,a,b\nx,1,2\ny,3,4\nz,5,6\nZed,,\nSource: stores,,\n",
        "k|a|b\nx|1|2\ny|3|4\nz|5|6\nZed||",
        {6: "footnote"},
    ),
    "closing balance": (
        "d;t;a;c\n01.01.2026;x;1,00;EUR\n02.01.2026;y;2,00;EUR\n\nSaldo;;3,00;\n",
        "d|t|a|c\n01.01.2026|x|1,00|EUR\n02.01.2026|y|2,00|EUR",
        {5: "total"},
    ),
    "second table": (
        "id,n\n1,2\n3,4\n\nStaff\nname,age\nAnn,30\nBo,40\nCy,50\n",
        "id|n\n1|2\n3|4",
        dict.fromkeys(range(5, 10), "second table"),
    ),
    "wider second table": (
        "id,k,n\n1,a,2\n2,b,4\n3,c,5\n\nname,age,x,y\nAnn,30,1,2\nBo,40,3,4\n",
        "id|k|n\n1|a|2\n2|b|4\n3|c|5",
        dict.fromkeys(range(6, 9), "second table"),
    ),
    "padded second table": (
        "id,k,n,\n1,a,2,\n2,b,4,\n3,c,5,\n,,,\nname,age,x,y\nAnn,30,1,2\n",
        "id|k|n\n1|a|2\n2|b|4\n3|c|5",
        dict.fromkeys(range(6, 8), "second table"),
    ),
    "wordy record after a blank row": (
        "k,t,n,m\na,x,1,2\nb,x,3,4\n\nc,z,some,many\nd,z,5,6\n",
        "k|t|n|m\na|x|1|2\nb|x|3|4\nc|z|some|many\nd|z|5|6",
    ),
    "units that are signs": (
        "k,t,share,price\n,,-,$\na,x,0.5,10\nb,y,0.2,12\n",
        "k|t|share -|price $\na|x|0.5|10\nb|y|0.2|12",
    ),
    "thousands as a unit": ("land,£000,$000\nNO,1,2\nSE,3,4\n", "land|£000|$000\nNO|1|2\nSE|3|4"),
    "percentiles as names": ("land,10%,50%,90%\nNO,1,5,9\nSE,3,4,8\n", "land|10%|50%|90%\nNO|1|5|9\nSE|3|4|8"),
    "long names under short ones": (
        "ID,NAME,B1,B2\nCode,Area name,Estimate,Margin\nx1,Oslo,5,1\nx2,Rome,7,2\n",
        "ID Code|NAME Area name|B1 Estimate|B2 Margin\nx1|Oslo|5|1\nx2|Rome|7|2",
    ),
    "survey with questions and tags": (
        'StartDate,Q1\nStart Date,How often?\n"{""Id"":""s""}","{""Id"":""q""}"\n2026-01-02,5\n2026-01-03,3\n',
        "StartDate|Q1 How often?\n2026-01-02|5\n2026-01-03|3",
    ),
    "hash tags under names": ("land,n\n#country,#total\nNO,1\nSE,2\n", "land|n\nNO|1\nSE|2"),
    "survey with choices": (
        "id,Fruit,,Age\n,Apple,Pear,Response\n1,Apple,,30\n2,,Pear,41\n",
        "id|Fruit Apple|Fruit Pear|Age Response\n1|Apple||30\n2||Pear|41",
    ),
    "subheadings in a text table": (
        "Name,Address,,Contact,\n,Street,Town,Phone,Fax\nAnn,High,Oslo,a,b\nBo,Low,Rome,c,d\n",
        "Name|Address Street|Address Town|Contact Phone|Contact Fax\nAnn|High|Oslo|a|b\nBo|Low|Rome|c|d",
    ),
    "first record starts empty": (
        "Title,Name,Role,\n,Ann,Clerk,left\nDr,Bo,Chief,\nMr,Cy,Aide,\n",
        "Title|Name|Role|column_4\n|Ann|Clerk|left\nDr|Bo|Chief|\nMr|Cy|Aide|",
    ),
    "attributes of a time series": (
        "Title,Prices\nSeries,D7\nUnit,%\nReleased,18-03-2026\nOwner,Stats\n2022,9.1\n2023,7.3\n2024,2.5\n",
        "Title|Prices\n2022|9.1\n2023|7.3\n2024|2.5",
    ),
    "keys and values above a long series": (
        "Station,North\nLatitude,51.5\nHeight,20\n\nday,rain\n" + "2026-01-02,1\n" * 13,
        "day|rain" + "\n2026-01-02|1" * 13,
    ),
    "subtitle over a text table": (
        "Quarter one,April to June,\nWho,With,Why\nAnn,Acme,Trade\nAnn,Bolt,Trade\n",
        "Who|With|Why\nAnn|Acme|Trade\nAnn|Bolt|Trade",
    ),
    "account line and no header": (
        "Current;****12;31/01/2026;;5,00\n02/01/2026;Card;Shop;-3,80\n03/01/2026;Pay;Work;9,00\n",
        "column_1|column_2|column_3|column_4\n02/01/2026|Card|Shop|-3,80\n03/01/2026|Pay|Work|9,00",
    ),
    "blank name and a bad first record": (
        "k,,ref\na,x,A956\nb,5,A159\nc,6,A882\n",
        "k|column_2|ref\na|x|A956\nb|5|A159\nc|6|A882",
    ),
    "a scale as names": ("id,0.5,1.0,1.5,2.0\n1,7,3,9,4\n2,8,2,6,5\n", "id|0.5|1.0|1.5|2.0\n1|7|3|9|4\n2|8|2|6|5"),
    "no header over codes": ("E001,Oslo\nE002,Rome\n", "column_1|column_2\nE001|Oslo\nE002|Rome"),
    "no header over addresses": (
        "Ann,a@example.com\nBo,b@example.com\n",
        "column_1|column_2\nAnn|a@example.com\nBo|b@example.com",
    ),
    "no header over categories": (
        "a,yes,red\nb,no,red\nc,yes,blue\nd,yes,red\n",
        "column_1|column_2|column_3\na|yes|red\nb|no|red\nc|yes|blue\nd|yes|red",
    ),
    "a name that no record fills": ("a,b,c,d\n1,2,3\n4,5,\n7,8,9\n", "a|b|c|d\n1|2|3|\n4|5||\n7|8|9|"),
    "markdown table": ("|id|k|\n|--:|:--|\n|1|a|\n|2|b|\n", "id|k\n1|a\n2|b"),
    "markdown fence": ("```csv\nid,k\n1,a\n2,b\n```\n", "id|k\n1|a\n2|b"),
    "lines of stars and a summary": (
        "****,****,****\nday,text,n\n***,***,***\n2026-01-02,a,1\n2026-01-03,b,2\n***,***,***\nOpening,,Closing\n5,,8\n",
        "day|text|n\n2026-01-02|a|1\n2026-01-03|b|2",
        {7: "second table", 8: "second table"},
    ),
    "total with no label": ('k,n\na,"1,200.50"\nb,-£600\n,600.5\n', "k|n\na|1,200.50\nb|-£600", {4: "total"}),
    "a shop named Total": (
        "day,k,n\n2026-01-02,a,1\n2026-01-03,b,2\n2026-01-04,Total,3\n",
        "day|k|n\n2026-01-02|a|1\n2026-01-03|b|2\n2026-01-04|Total|3",
    ),
    "last record with no name": ("k,n\na,1\nb,2\n,4\n", "k|n\na|1\nb|2\n|4"),
    "full total that adds up": ("k,a,n\nx,1,1\ny,2,5\nTotal,3,6\n", "k|a|n\nx|1|1\ny|2|5", {4: "total"}),
    "full total with a colon": ("k,t,a,n\nx,p,1,1\nTotal: all,--,2,3\n", "k|t|a|n\nx|p|1|1", {3: "total"}),
    "numbered notes": (
        "k,a,b\nx,1,2\ny,3,4\nz,5,6\n,,\nNotes,,\n1,Rounded,\n2,Per head,\n",
        "k|a|b\nx|1|2\ny|3|4\nz|5|6",
        dict.fromkeys([6, 7, 8], "footnote"),
    ),
    "footnote in the margin": (",k,n\n,a,1\n,b,2\n,,\nPrinted today,,\n", "k|n\na|1\nb|2", {5: "footnote"}),
    "last record with a colon": (
        "k,t,a,b\nx,p,1,2\ny,p,3,4\nZ: a history,p,,\n",
        "k|t|a|b\nx|p|1|2\ny|p|3|4\nZ: a history|p||",
    ),
    "bad record after a blank row": ("k,n\na,1\nb,2\n\nc,two\nd,4\ne,5\n", "k|n\na|1\nb|2\nc|two\nd|4\ne|5"),
}


def spelled(table):
    return "\n".join("|".join(cell or "" for cell in row) for row in [table.names, *table.rows])


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(read, read_source, block_bytes, name):
    text, expected, *broken = LAYOUTS[name]
    table = read(text)
    assert (spelled(table), table.broken) == (expected, broken[0] if broken else {})
    block_bytes(7)
    assert read_source(table.source) == table


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a,b\n1,2\n", {"header_line": 0}, "column_1|column_2\na|b\n1|2"),
        ("a;b;c\nx,y\n1,2\n", {"header_line": 2}, "x|y\n1|2"),
        ("a,b\nx,y\nz,w\n", {"header_rows": 2}, "a x|b y\nz|w"),
        ("a,b\n1,2\n", {"delimiter": "none"}, "a,b\n1,2"),
        ("a,x\tb\n1\t2\n", {"delimiter": "\\t"}, "a,x|b\n1|2"),
        ('a::b\n1:2::"x::y"\n', {"delimiter": "::"}, "a|b\n1:2|x::y"),
        ("a¦b\n1¦2\n", {"delimiter": "¦"}, "a|b\n1|2"),
        ('a,b\n"1,2"\n', {"quote": "none"}, 'a|b\n"1|2"'),
        ("a,b,c\n1,2,\n3\n", {"pad_short_rows": True}, "a|b|c\n1|2|\n3||"),
        ("k,a,n\nx,p,1\nTotal,,1\n", {"keep_footer": True}, "k|a|n\nx|p|1\nTotal||1"),
    ],
)
def test_options_override_detection(read, text, options, expected):
    assert spelled(read(text, **options)) == expected


def test_a_detected_delimiter_can_be_typed_as_it_is_shown(read):
    text, setting = "Full name   City\nAnn Lee     New York\nBo          Rome\n", READ_OPTIONS["delimiter"]
    table = read(text)
    assert setting.show(table.info.delimiter) == "aligned"
    assert read(text, delimiter=setting.parse("aligned")) == table


@pytest.mark.parametrize(("delimiter", "width"), [("||", 3), (",", 1200)])
def test_long_delimiters_and_wide_tables_are_split_in_bulk(read, block_bytes, monkeypatch, delimiter, width):
    block_bytes(40 * width)
    names, cells = [f"n{at}" for at in range(width)], [f"a{delimiter}\nb", *["1"] * (width - 1)]
    spell = Dialect(delimiter).spell
    source = read(f"{spell(names)}\n" + f"{spell(cells)}\n" * 200).source
    calls, split = [], Dialect.split
    monkeypatch.setattr(Dialect, "split", lambda *args: calls.append(1) or split(*args))
    assert [list(row) for block in source.blocks() for row in zip(*block.cells, strict=True)] == [cells] * 200
    assert len(calls) < 50


def test_a_footer_is_found_far_below_the_sample(read, block_bytes):
    block_bytes(5000)
    table = read("k,a,b,n\n" + "x,p,q,1\n" * 3000 + "Total,,,3000\n,,,\nname,age,,\nAnn,30,,\n")
    assert table.broken == {3002: "total", 3004: "second table", 3005: "second table"}


@pytest.mark.parametrize(("last", "broken"), [(",6000", {3002: "total"}), ("Total,6000", {3002: "total"}), (",5", {})])
def test_a_total_of_a_long_table_is_told_by_its_size(read, last, broken):
    assert read("k,a,n\n" + "x,1,2\n" * 3000 + last.replace(",", ",1,") + "\n").broken == broken


def test_lines_that_were_quoted_whole_are_pointed_out(read):
    assert "quotes" in read('"id,k,n"\n"1,a,2"\n"3,b,4"\n').info.notes[0]
    assert not read('name\n"Lee, Ann"\n').info.notes


def test_a_late_value_in_a_margin_is_not_lost(read):
    table = read("id,k,\n" + "1,a,\n" * 600 + "2,Lee, Ann\n")
    assert (table.names, table.raws) == (["id", "k"], ["2,Lee, Ann"])


def test_a_record_is_repaired_in_the_files_own_dialect(read):
    source = read(";id;k\n;1;a\n;2;b\n").source
    assert source.parse_record(source.raw_record(("id", "k"), ("3", 'x;"y"'))) == {"id": "3", "k": 'x;"y"'}
    for raw in (";1", ';1;"a', "x;1;a", ";1;a\n;2;b"):
        with pytest.raises(RowsiftError):
            source.parse_record(raw)


def test_one_bad_quote_is_damage_and_not_a_dialect():
    cleaned = rowsift.clean(write("in.csv", 'id,k\n1,a\n2,"say "hi" now"\n3,b\n'), as_text=True)
    assert cleaned.rejected["_line"].to_list() == [3]


@pytest.mark.parametrize("title", ["Staff list for March\n", "Staff\n\n"])
def test_a_spaced_table_of_text_under_a_title(title):
    text = title + "name, team, city\nAnn, Sales, Oslo\nBo, Stores, Nice\nCy, Sales, Bonn\n"
    assert rowsift.clean(write("in.csv", text), as_text=True).clean.columns == ["name", "team", "city"]


@pytest.mark.parametrize("seed", range(150 * FUZZ))
def test_any_mix_of_records_totals_and_headings_accounts_for_every_line(read, seed):
    rng = random.Random(seed)
    rest, lines = rng.randint(1, 4), []
    odd = [
        "",
        "Fruit:",
        "Fruit",
        "Total" + ",10" * rest,
        "," * rest + "5",
        ",2026-01-01" * rest,
        "Subtotal" + "," * rest,
    ]
    for at in range(rng.randint(2, 9)):
        record = ",".join([f"k{at}", *(str(rng.randint(1, 9)) for _ in range(rest))])
        lines.append(rng.choice(odd) if rng.random() < 0.5 else record)
    table = read("\n".join([",".join("abcde"[: rest + 1]), *lines, "z" + ",1" * rest, ""]), header_line=1)
    assert len(table.records) + len(table.broken) + table.skipped == len(lines) + 1
