# The domain that the parts in the drafter's prompt speak of.
description: An issue tracker.
now: 2025-06-15 12:00:00
requests: plain
tables:
  projects:
    label: name
    rows: 4
    columns:
      id: {generated: true}
      name: {unique: true, fill: {faker: company}}
  labels:
    label: name
    rows: {per: project_id, range: [3, 4]}
    columns:
      id: {generated: true}
      project_id: {references: projects}
      name: {unique: true, fill: {faker: color_name}}
  tickets:
    label: title
    rows: {per: project_id, range: [25, 35]}
    columns:
      id: {generated: true}
      project_id: {references: projects}
      title: {fill: {faker: catch_phrase}}
      status: {values: [open, closed]}
      priority: {values: [low, high, urgent]}
      due_on: {type: date, fill: {range: [now - 90d, now + 60d]}}
  ticket_labels:
    key: [ticket_id, label_id]
    rows: 120
    columns:
      ticket_id: {references: tickets}
      label_id: {references: labels}
tools:
  list_projects: {kind: list, table: projects, description: Lists the projects.}
  list_labels: {kind: list, table: labels, by: project_id, description: Lists a project's labels.}
  list_tickets: {kind: list, table: tickets, by: project_id, page_size: 10, description: Lists a project's tickets.}
  list_ticket_labels: {kind: list, table: ticket_labels, by: ticket_id, description: Lists a ticket's labels.}
  update_ticket: {kind: update, table: tickets, takes: [priority, status], description: Changes a ticket.}
  add_label: {kind: insert, table: ticket_labels, takes: [ticket_id, label_id], description: Labels a ticket.}
