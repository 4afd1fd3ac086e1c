# Each with its right chunk. The first ones are offered on the empty search page.
saved:
  What is Reservo's cancellation policy?: cancellation-policy-000
  How many hours in advance is a pro tier cancellation free of charge?: cancellation-policy-001
  What fee applies if a member does not show up for a booking?: no-show-policy-001
  Is there Wi-Fi for visitors?: equipment-policy-001
  How do I dispute a charge?: complaints-policy-000
  How long does a refund take?: refund-policy-001
  Can I bring my dog?: guest-policy-001
  What happens if my meeting runs over?: booking-policy-002
  When are camera recordings erased?: privacy-policy-001
  Who pays for a broken screen?: damage-policy-000
asked:
  - Where can I park?
  - Can I smoke?
  - Can I order a vegan lunch?
  - Do prices include VAT?
  - cancelation
