import pytest

from tests.values.column import NO, check

MONTHS = [
    "styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
    "sty lut mar kwi maj cze lipiec sie wrz paź listopad gru",
    "leden únor březen duben květen červen červenec srpen září říjen listopad prosinec",
    "ledna února března dubna května června července srpna září října listopadu prosince",
    "led úno bře dub kvě čvn čvc srpen zář říj listopad pro",
    "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "янв. февр. мар. апр. мая июн. июл. авг. сент. окт. нояб. дек.",
    "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık",
    "OCAK ŞUBAT MART NİSAN MAYIS HAZİRAN TEMMUZ AĞUSTOS EYLÜL EKİM KASIM ARALIK",
    "Oca Şub Mar Nis May Haz Tem Ağu Eyl Eki Kas Ara",
    "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
    "ene feb mar abr may jun jul ago set oct nov dic",
]


@pytest.mark.parametrize("names", MONTHS)
def test_every_month(names):
    check('type = "date"', {f"4 {name} 2026": f"2026-{n:02}-04" for n, name in enumerate(names.split(), 1)})


def test_what_stands_around_a_month():
    spellings = [
        "4 listopada 2026 r.",
        "4 listopada 2026 roku",
        "4. listopadu 2026",
        "04-listopad-26",
        "4 ноября 2026 года",
    ]
    spellings += ["4 ноября 2026г.", "2026-11-04"]
    check('type = "date"', dict.fromkeys(spellings, "2026-11-04") | {"24.11.2026 г.": "2026-11-24", "4 čer 2026": NO})
    check('type = "datetime"', {"4 ноября 2026 г., 20:05": "2026-11-04T20:05:00"})


def test_a_croatian_month_is_not_taken_for_the_next_one():
    spellings = ["4. listopada 2026.", "4. lis 2026.", "4. lip 2026.", "4. srp 2026", "04-lis-26", "4. srpnja 2026."]
    check('type = "date"', dict.fromkeys(spellings, NO))


def test_a_product_is_no_date():
    check('type = "date"', {"11 Pro 64": NO, "12 LED 24": NO, "04-sty-26": "2026-01-04", "4 мар 26": "2026-03-04"})
