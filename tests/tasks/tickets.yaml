description: A help desk.
now: 2026-03-02 09:00:00
tables:
  tickets:
    label: title
    rows: 60
    columns:
      id: {generated: true, prefix: tk_}
      title: {unique: true, fill: {faker: catch_phrase}}
      status: {values: [open, closed]}
      is_read: {type: boolean}
      priority: {type: integer, fill: {range: [1, 9]}}
      replies: {type: integer, fill: {range: [0, 30]}}
      queue: {values: [billing, repairs, sales]}
tools:
  list_tickets: {kind: list, table: tickets, description: Lists all tickets., show: [id, title]}
  list_open_tickets:
    kind: list
    table: tickets
    description: Lists the open tickets.
    where: x.status = 'open'
    show: [id, title]
  get_ticket: {kind: get, table: tickets, description: Gives a ticket.}
  move_ticket: {kind: update, table: tickets, description: Moves a ticket., takes: queue}
  mark_read: {kind: update, table: tickets, description: Marks a ticket as read., set: {is_read: "1"}}
