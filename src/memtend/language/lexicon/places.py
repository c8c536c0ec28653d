"""Continents, countries and states: places that hold other places."""

REGIONS = frozenset(
    name.strip()
    for name in """africa,antarctica,asia,europe,oceania,america,north america,south america,scandinavia,eu,us,usa,uk,
    afghanistan,albania,algeria,angola,argentina,armenia,australia,austria,bangladesh,belarus,belgium,bolivia,bosnia,
    brazil,britain,bulgaria,cambodia,cameroon,canada,chile,china,colombia,costa rica,croatia,cuba,cyprus,czechia,
    czech republic,denmark,ecuador,egypt,england,estonia,ethiopia,finland,france,georgia,germany,ghana,greece,
    guatemala,holland,hungary,iceland,india,indonesia,iran,iraq,ireland,israel,italy,jamaica,japan,jordan,kazakhstan,
    kenya,korea,south korea,latvia,lebanon,lithuania,malaysia,malta,mexico,mongolia,morocco,nepal,netherlands,
    new zealand,nigeria,norway,pakistan,panama,paraguay,peru,philippines,poland,portugal,qatar,romania,russia,rwanda,
    saudi arabia,scotland,senegal,serbia,slovakia,slovenia,south africa,spain,sri lanka,sweden,switzerland,syria,
    taiwan,tanzania,thailand,tunisia,turkey,uae,uganda,ukraine,uruguay,uzbekistan,venezuela,vietnam,wales,zambia,
    zimbabwe,alabama,alaska,arizona,arkansas,california,colorado,connecticut,delaware,florida,hawaii,idaho,illinois,
    indiana,iowa,kansas,kentucky,louisiana,maine,maryland,massachusetts,michigan,minnesota,mississippi,missouri,
    montana,nebraska,nevada,new hampshire,new jersey,new mexico,north carolina,north dakota,ohio,oklahoma,oregon,
    pennsylvania,rhode island,south carolina,south dakota,tennessee,texas,utah,vermont,virginia,west virginia,
    wisconsin,wyoming,ontario,alberta,british columbia,queensland,bavaria,catalonia""".split(",")
)
