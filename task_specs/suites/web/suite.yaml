# Browser tasks on four sites that are built anew for each episode and graded on their records.
# For each site: *_records.py draws its data from a seed, *_site.py serves it, and *_tasks.py holds its families.
name: web
instructions: You work on a company's website. Do what the task asks, and change nothing else.
sites:
  shop: ./shop_site.py:Shop
  bookings: ./bookings_site.py:Bookings
  helpdesk: ./helpdesk_site.py:HelpDesk
  office: ./office_site.py:BackOffice
templates:
  - ./shop_tasks.py
  - ./bookings_tasks.py
  - ./helpdesk_tasks.py
  - ./office_tasks.py
instances: 4
max_steps: 35 # room to do the longest task twice, as a lost write can demand
