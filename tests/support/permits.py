"""Documents of a kind that no built-in type knows. Some values have a label, and others stand in a sentence."""

TEMPLATE = """\
Harbour Works Authority

MOORING PERMIT

Permit no: {number}
Vessel: {vessel}

This permit allows the vessel to use the berth from {start} until {end}, and the
holder shall pay a yearly fee of {fee} EUR before the first day of that period.

Service            Hours      Charge
Crane                  2       80.00
Cleaning               {hours}       45.50
"""
PERMITS = [
    {"number": "MP-1041", "vessel": "Sea Lark", "start": "3 June 2026", "end": "2 June 2027", "fee": "1,250.00"},
    {"number": "MP-2210", "vessel": "Orca", "start": "14 May 2026", "end": "13 May 2027", "fee": "980.00"},
    {"number": "MP-3307", "vessel": "Blue Heron II", "start": "1 July 2026", "end": "30 June 2027", "fee": "2,100.00"},
]


def permit_text(index):
    return TEMPLATE.format(hours=index + 3, **PERMITS[index])
