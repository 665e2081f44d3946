# A domain so small that a model can train on it on a CPU: two tools, and a short prompt.
system_prompt: Use the tools to manage the user's chores.
now: 2025-06-15 12:00:00
actor: people

words:
  verb: [Clean, Fix, Paint, Sell, Move, Check, Wash, Measure]
  thing: [bike, door, sofa, fence, lamp, shelf, boat, desk, mirror, rug]

tables:
  people:
    noun: person
    rows: 200
    columns:
      id: {type: integer, generated: true}
  chores:
    label: title
    rows: {per: person_id, range: [3, 3]}
    unique: [[person_id, title]]
    columns:
      id: {type: integer, generated: true}
      person_id: {references: people}
      title: {fill: {pattern: "{verb} the {thing}"}}
      day: {values: [Monday, Wednesday, Friday, Sunday]}

tools:
  list_chores:
    kind: list
    table: chores
    description: Lists your chores.
    mine: person_id
    show: [id, title]
  update_chore:
    kind: update
    table: chores
    description: Moves a chore to a day.
    mine: person_id
    takes: day
