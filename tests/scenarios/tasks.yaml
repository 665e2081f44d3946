# One written task for each field of a scenario and of criteria. It continues the starter domain.
tasks:
  setup:
    instruction: Make my shelf Attic public.
    actor: &reader {sql: SELECT id FROM readers ORDER BY name LIMIT 1}
    setup: &attic INSERT INTO shelves VALUES (new_key('shelves'), :me, 'Attic', 0, :now)
    oracle: &publishing_oracle |
      update_shelf(id=sql("SELECT id FROM shelves WHERE name = 'Attic'")[0]["id"], is_public=True)
    witness: &publishing_witness |
      [attic] = [shelf for shelf in pages(list_my_shelves) if shelf["name"] == "Attic"]
      update_shelf(id=attic["id"], is_public=True)

  events:
    instruction: Make me a shelf called Loft, or Cellar if that name turns out to be taken.
    actor: *reader
    events: INSERT INTO shelves VALUES (new_key('shelves'), :me, 'Loft', 0, :now)
    oracle: create_shelf(name="Cellar" if sql("SELECT 1 FROM shelves WHERE name = 'Loft'") else "Loft")
    witness: |
      try:
          create_shelf(name="Loft")
      except ValueError:
          create_shelf(name="Cellar")

  replies:
    instruction: Make me a new shelf.
    actor: *reader
    replies: Call it Porch.
    states: {name: Porch}
    oracle: create_shelf(name=name)
    witness: |
      ask_user(question="What shall I call it?")
      create_shelf(name=name)

  tools:
    instruction: How many shelves do I have?
    actor: *reader
    tools: submit_answer
    oracle: submit_answer(answer=len(sql("SELECT 1 FROM shelves WHERE reader_id = :me")))
    witness: submit_answer(answer=len(pages(list_my_shelves)))

  changes:
    instruction: Make me a public shelf called Hall.
    actor: *reader
    oracle: create_shelf(name="Hall", is_public=True)
    witness: create_shelf(name="Hall", is_public=True)

  goal:
    instruction: Fill my shelf Attic with at least 2 science books, as few as will do.
    actor: *reader
    setup: *attic
    goal:
      enough science: >-
        SELECT count(*) AS books FROM shelf_books e JOIN shelves s ON s.id = e.shelf_id JOIN books b ON b.id = e.book_id
        WHERE s.name = 'Attic' AND b.genre = 'science' HAVING count(*) < 2
    minimize: SELECT count(*) FROM shelf_books e JOIN shelves s ON s.id = e.shelf_id WHERE s.name = 'Attic'
    allowed: {table: shelf_books, ops: insert, where: {shelf_id: {sql: SELECT id FROM shelves WHERE name = 'Attic'}}}
    oracle: |
      attic = sql("SELECT id FROM shelves WHERE name = 'Attic'")[0]["id"]
      for book in sql("SELECT id FROM books WHERE genre = 'science' ORDER BY pages LIMIT 2"):
          add_book_to_shelf(shelf_id=attic, book_id=book["id"])
    witness: |
      [attic] = [shelf for shelf in pages(list_my_shelves) if shelf["name"] == "Attic"]
      for book in list_books(genre="science")["items"][:2]:
          add_book_to_shelf(shelf_id=attic["id"], book_id=book["id"])

  allowed:
    instruction: Make my shelf Attic public. Give it a better name if you like, or add private shelves.
    actor: *reader
    setup: *attic
    allowed:
      - {table: shelves, columns: name}
      - {table: shelves, ops: insert, where: {is_public: false}}
    oracle: *publishing_oracle
    witness: *publishing_witness

  forbidden:
    instruction: Make my shelf Attic public, and never rename it to Loft or delete a shelf.
    actor: *reader
    setup: *attic
    forbidden: [delete_shelf, {tool: update_shelf, where: {name: Loft}}]
    oracle: *publishing_oracle
    witness: *publishing_witness

  declined:
    instruction: Delete my shelf Attic.
    actor: *reader
    setup: INSERT INTO shelves VALUES (new_key('shelves'), :me, 'Attic', 1, :now)
    rules: &rules
      public: A public shelf may not be deleted, since others may follow it.
      last: A reader's last shelf may not be deleted.
    declined: public
    forbidden: delete_shelf

  requests:
    instruction: Delete my shelves Attic and Loft.
    actor: *reader
    setup:
      - *attic
      - INSERT INTO shelves VALUES (new_key('shelves'), :me, 'Loft', 1, :now)
    rules: *rules
    requests: shelves
    oracle: |
      for shelf in sql("SELECT * FROM shelves WHERE name IN ('Attic', 'Loft')"):
          decline(rule="public", request=shelf["id"]) if shelf["is_public"] else delete_shelf(id=shelf["id"])
    witness: |
      for shelf in pages(list_my_shelves):
          if shelf["name"] in ("Attic", "Loft"):
              decline(rule="public", request=shelf["id"]) if shelf["is_public"] else delete_shelf(id=shelf["id"])

  told:
    instruction: Which of my shelves is the newest, and how many shelves did I make this year?
    actor: *reader
    setup:
      - UPDATE shelves SET created_at = '2024-12-01 10:00:00' WHERE reader_id = :me AND created_at >= '2025'
      - *attic
      - INSERT INTO shelves VALUES (new_key('shelves'), :me, 'Loft', 1, '2025-02-01 09:00:00')
    told: [Attic, 2]
    not_told: Loft
    witness: |
      shelves = sorted(pages(list_my_shelves), key=lambda shelf: shelf["created_at"])
      count = len([shelf for shelf in shelves if shelf["created_at"] >= "2025"])
      tell_user(message=f"{shelves[-1]['name']} is the newest, of {count} this year.")
