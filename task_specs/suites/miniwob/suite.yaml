# MiniWoB++ (Liu et al., 2018), from the pages of the `miniwob` package: pip install '.[miniwob]'
name: miniwob
instructions: The page states its task at the top. It takes one answer, and then says that the task is over.
sites:
  miniwob: ./puzzle.py:Puzzle
actions: [click, type, select, press, scroll]
max_steps: 20
templates: [./families.py]
instances: 4
