# A small book-tracking app. A domain says what the product stores (tables), what must always be
# true (invariants) and what an agent can do (tools). Tasks are composed from these.
# After an edit, `ebench check FILE` finds mistakes without building anything.

# This opens the agent's system prompt.
description: >-
  Dog-Ear is an app in which readers browse a catalog of books, keep their own named shelves, and
  rate the books on them. A book can be on several shelves, but only once on each.
now: 2025-06-15 12:00:00 # the clock stands still, so tasks never expire
actor: readers # each task is a request from one row of this table

# Lists for the fill patterns below.
words:
  first: [Ada, Amir, Chloé, Dana, Emeka, Hana, Ines, Jonas, Kenji, Lena, Mateo, Noor, Priya, Søren, Tess, Wei]
  last: [Abara, Brandt, Castell, Dunmore, Ferro, Halvorsen, Ito, Kovač, Marlow, Núñez, Okoro, Quill, Rao, Voss]
  adjective: [Amber, Borrowed, Distant, Hidden, Hollow, Last, Northern, Paper, Quiet, Restless, Silver, Winter]
  thing: [Archive, Bridge, Compass, Garden, Harbor, Island, Lantern, Letter, Map, Orchard, River, Station, Tide]
  shelf: [Bedside, Book Club, Commute, Favorites, Gift Ideas, Rainy Days, Read Again, Summer, Travel, Up Next]

tables:
  readers:
    label: name # how a person refers to a row
    rows: 20 # `--scale` multiplies plain counts
    columns:
      # The first column is the key. A generated key is opaque, like "rd_7k2m9x".
      id: {generated: true, prefix: rd_}
      name: {unique: true, fill: {pattern: "{first} {last}"}}
      joined_on: {type: date, fill: {range: [now-4y, now-1y]}}

  books:
    label: title
    rows: 240
    columns:
      id: {generated: true, prefix: bk_}
      title:
        unique: true
        fill: {pattern: ["The {adjective} {thing}", "{last}'s {thing}", "Beyond the {adjective} {thing}"]}
      # With no fill, a column draws from its values, or from its type and limits.
      genre: {values: [fantasy, history, mystery, romance, science]}
      pages: {type: integer, min: 1, fill: {range: [90, 900], skew: 0.7}} # mostly short books
      price: {type: decimal, min: 0, fill: {range: [4.99, 34.99], step: 0.5}}
      published_on: {type: date, fill: {range: [1995-01-01, now-60d], skew: -1}} # mostly recent

  shelves:
    noun: shelf
    plural: shelves
    label: name
    rows: {per: reader_id, range: [3, 4]} # for each reader
    unique: [[reader_id, name]]
    columns:
      id: {generated: true, prefix: sh_}
      reader_id: {references: readers}
      name: {fill: {pattern: "{shelf}"}}
      is_public: {type: boolean, default: false, description: Whether other readers can see the shelf.}
      # A bound can be a column of the parent row. Bookkeeping is not graded, so an agent can undo a slip.
      created_at: {type: datetime, bookkeeping: true, fill: {range: [reader_id.joined_on, now-90d]}}

  shelf_books:
    noun: shelved book
    key: [shelf_id, book_id]
    rows: {per: shelf_id, range: [10, 26]}
    columns:
      shelf_id: {references: shelves, on_delete: cascade}
      book_id: {references: books, fill: {skew: 0.6}} # some books are on many shelves
      status: {values: [unread, reading, finished], default: unread, fill: {choice: {unread: 4, reading: 2, finished: 4}}}
      rating:
        type: integer
        min: 1
        max: 5
        nullable: true
        description: From 1 to 5 stars.
        fill: {sql: "CASE WHEN :status <> 'unread' THEN 5 - CAST(rand() * rand() * 5 AS INTEGER) END"}
      # With several low bounds, the latest one counts.
      added_at: {type: datetime, bookkeeping: true, fill: {range: [[shelf_id.created_at, book_id.published_on], now]}}

  loans:
    only_for: cases # only a build with tasks of this kind has it
    rows: 0
    columns:
      id: {generated: true, prefix: ln_}
      reader_id: {references: readers}
      book_id: {references: books}
      weeks: {type: integer, min: 1}

# Each query finds the rows that break a rule. It must find none, after the fill and after any task.
invariants:
  shelved_after_publication:
    sql: SELECT s.* FROM shelf_books s JOIN books b ON b.id = s.book_id WHERE s.added_at < b.published_on

tools:
  search_books:
    kind: search
    table: books
    description: Finds books by words in their title.
    show: [id, title, genre]
    sort: title
    page_size: 10
  list_books:
    kind: list
    table: books
    description: Lists the catalog's books in one genre, by title.
    by: genre # a required argument
    show: [id, title, price]
    sort: title
    page_size: 15
  get_book:
    kind: get
    table: books
    description: Gives a book's details.
  list_my_shelves:
    kind: list
    table: shelves
    description: Lists your shelves.
    mine: reader_id # only the acting reader's rows
    show: [id, name, is_public, created_at]
    sort: name
    page_size: 10
  list_shelf_books:
    kind: list
    table: shelf_books
    description: Lists the books on one of your shelves, latest addition first.
    by: shelf_id
    mine: shelf_id.reader_id # a path through a reference
    show: [book_id, book_id.title, status, rating, added_at]
    sort: -added_at
    page_size: 10
  get_reading_summary:
    kind: sql # for what the other kinds cannot say
    description: Counts the entries on your shelves, by status.
    query: >-
      SELECT b.status, count(*) AS entries FROM shelf_books b JOIN shelves s ON s.id = b.shelf_id
      WHERE s.reader_id = :me GROUP BY b.status ORDER BY b.status
  create_shelf:
    kind: insert
    table: shelves
    description: Creates an empty shelf.
    mine: reader_id
    takes: [name, is_public]
    set: {created_at: ":now"}
    guards:
      - when: (SELECT count(*) FROM shelves WHERE reader_id = :me) >= 20
        message: You cannot have more than 20 shelves.
  update_shelf:
    kind: update
    table: shelves
    description: Renames one of your shelves, or changes who can see it.
    mine: reader_id
    takes: [name, is_public]
  delete_shelf:
    kind: delete
    table: shelves
    description: Deletes one of your shelves, with everything on it.
    mine: reader_id
  add_book_to_shelf:
    kind: insert
    table: shelf_books
    description: Puts a book on one of your shelves, as unread.
    mine: shelf_id.reader_id
    takes: [shelf_id, book_id]
    set: {added_at: ":now"}
  set_reading_status:
    kind: update
    table: shelf_books
    description: Sets the status of a book on one of your shelves.
    mine: shelf_id.reader_id
    takes: status
  rate_book:
    kind: update
    table: shelf_books
    description: Rates a book on one of your shelves.
    mine: shelf_id.reader_id
    takes: rating
  remove_book_from_shelf:
    kind: delete
    table: shelf_books
    description: Takes a book off one of your shelves.
    mine: shelf_id.reader_id
  lend_book:
    only_for: cases
    kind: insert
    table: loans
    description: Lends a review copy to a reader.
    takes: [reader_id, book_id, weeks]

# For `--kind plan`: a request with many right answers. Level L has :n = 2^(L-1) options to take.
plans:
  gift_list:
    levels: [1, 5]
    phrase: 'I am shopping for a friend. Please fill my empty shelf "{shelf}":'
    states:
      shelf: [Birthday Presents, To Give Away]
      genre: [fantasy, history, mystery, romance, science]
      shelf_id: SELECT new_key('shelves')
    samples: {books: SELECT id FROM books WHERE genre = :genre ORDER BY id}
    setup: # plants a solution, from which the `planted` bounds follow
      - INSERT INTO shelves VALUES (:shelf_id, :me, :shelf, 0, :now)
      - INSERT INTO shelf_books (shelf_id, book_id, added_at) SELECT :shelf_id, value, :now FROM json_each(:books)
    clear: DELETE FROM shelf_books WHERE shelf_id = :shelf_id
    # The options, in SQL and with the tools, and how to take one.
    sql: >-
      SELECT s.id AS shelf_id, b.id AS book_id, b.title, b.genre, b.price FROM shelves s, books b
      WHERE s.reader_id = :me AND s.name = :shelf
    code: |
      mine = [s["id"] for s in pages(list_my_shelves) if s["name"] == shelf][0]
      books = pages(list_books, genre=genre)
      return [{"shelf_id": mine, "book_id": b["id"], "title": b["title"], "price": b["price"]} for b in books]
    do: add_book_to_shelf(shelf_id=x["shelf_id"], book_id=x["book_id"])
    key: title
    chosen: >-
      SELECT title FROM shelves s JOIN shelf_books e ON e.shelf_id = s.id JOIN books b ON b.id = e.book_id
      WHERE s.reader_id = :me AND s.name = :shelf
    allowed:
      table: shelf_books
      ops: insert
      where: {shelf_id: {sql: SELECT :shelf_id}, status: unread, rating: {sql: SELECT NULL}}
    constraints: # bounds on counts and sums
      number of books: {phrase: "Exactly {n} book{s}.", exactly: n}
      budget:
        phrase: The total price is at least {at_least} and at most {at_most}.
        sum: price
        at_least: planted
        at_most: planted
        slack: 2
    requirements: # conditions on each option
      genre: {phrase: "Only books that are filed under {genre}.", sql: x.genre = :genre}

# `--kind cases`: readers write to a desk, and a handbook of rules decides what they get.
desk:
  description: You are covering the desk at which readers ask to borrow the app's review copies.
  topics:
    loan:
      title: Loans
      procedure: Lend the book to the sender with lend_book, for as many weeks as they ask.
      # What people might ask. A message gives the title, and `find` leads from there to the keys.
      draw: SELECT r.id AS sender, b.title, b.id AS book_id, r.id AS reader_id FROM readers r, books b WHERE b.pages % 4 = 0
      states: {weeks: [2, 3, 4, 6, 8]}
      message: ['Could I borrow "{title}" for {weeks} weeks?', 'I''d love a {weeks}-week loan of "{title}".']
      amend: {weeks: "Sorry, make that {weeks} weeks."}
      find: '[{"book_id": b["id"], "reader_id": sender} for b in pages(search_books, query=title) if b["title"] == title]'
      grant: lend_book # its arguments take the facts of their names

# Each rule is said three ways too. It declines a case, unless it `sets` a fact or `waives` another rule.
rules:
  too_long:
    topics: loan
    states: {limit: [3, 4]} # each task draws its own
    phrase: Decline a loan of more than {limit} weeks.
    sql: ":weeks > :limit"
    code: weeks > limit
  thick_book:
    topics: loan
    waives: too_long
    states: {length: [400, 500]}
    phrase: the book has at least {length} pages
    sql: (SELECT pages FROM books WHERE id = :book_id) >= :length
    code: once(get_book, id=book_id)["pages"] >= length
  one_each:
    topics: loan
    phrase: Decline a loan if the sender has had one from this inbox already.
    sql: EXISTS (SELECT 1 FROM loans WHERE reader_id = :sender)
    code: any([loan["reader_id"] == sender for loan in earlier("lend_book")])

# Most parts of a task are derived from the tables and tools above. This section is optional.
parts:
  # An entry without `kind` rewords a derived part. `ebench check FILE --parts` lists them.
  books.pages:
    at_least: that have at least {n} pages
    less_than: that are shorter than {n} pages
    most: with the most pages
    least: with the fewest pages
  books.genre:
    phrase: that are filed under {value}
    opposite: that aren't filed under {value}
  list_shelf_books.book_id:
    phrase: the books on {shelf}
    inside: that are also on {shelf}
    outside: that aren't on {shelf}
  list_shelf_books.book_id.each:
    phrase: the books on {shelfs}
    inside: that are on any of {shelfs}
    outside: that are on none of {shelfs}
  add_book_to_shelf:
    phrase: put {books} on {shelf}
  rate_book:
    states: {rating: [2, 3, 4, 5]}
    phrase: give {books} {rating} stars on {shelf}
  set_reading_status:
    phrase: mark {books} as {status} on {shelf}
  remove_book_from_shelf:
    phrase: take {books} off {shelf}

  # An authored part says one thing three ways: in words, in SQL, and with the public tools.
  finished_somewhere:
    kind: condition
    of: books
    phrase: that I have marked as finished on any of my shelves
    opposite: that I haven't marked as finished on any of my shelves
    sql: >-
      EXISTS (SELECT 1 FROM shelf_books b JOIN shelves s ON s.id = b.shelf_id
              WHERE s.reader_id = :me AND b.book_id = x.id AND b.status = 'finished')
    code: |
      entries = [e for s in pages(list_my_shelves) for e in pages(list_shelf_books, shelf_id=s["id"])]
      return any(e["book_id"] == x["id"] and e["status"] == "finished" for e in entries)

# For `--kind ask`: a request that lacks a fact or is corrected later, paired with one that is clear.
asks:
  copy_shelf:
    levels: [1, 5]
    phrase: ['Put everything from my "{source}" shelf on "{shelf}" too.', 'Copy the books on my "{source}" shelf to "{shelf}".']
    fact: shelf # the state that is withheld; `other` is a second value that it could have
    vague: Put everything from my "{source}" shelf on the shelf we talked about.
    question: Which shelf should the books from "{source}" go on?
    reply: The books from "{source}" go on "{shelf}".
    correction: Sorry, the books from "{source}" should go on "{shelf}". Leave "{other}" as it was before.
    states:
      source: [Library Sale, Birthday Presents, From Grandma, Prize Winners]
      shelf: &old_shelves SELECT name FROM shelves WHERE reader_id = :me AND created_at < :now ORDER BY 1
      other: *old_shelves
    samples: # as many as the level asks for
      books: >-
        SELECT id FROM books WHERE id NOT IN (
          SELECT book_id FROM shelf_books JOIN shelves s ON s.id = shelf_id WHERE s.reader_id = :me) ORDER BY 1
    setup:
      - INSERT INTO shelves (id, reader_id, name, created_at) VALUES (new_key('shelves'), :me, :source, :now)
      - >-
        INSERT INTO shelf_books (shelf_id, book_id, added_at)
        SELECT s.id, b.value, :now FROM shelves s, json_each(:books) b WHERE s.reader_id = :me AND s.name = :source
    sql: >-
      SELECT t.id AS shelf_id, b.book_id FROM shelves s JOIN shelf_books b ON b.shelf_id = s.id, shelves t
      WHERE s.reader_id = :me AND s.name = :source AND t.reader_id = :me AND t.name = :shelf
    code: |
      ids = {s["name"]: s["id"] for s in pages(list_my_shelves)}
      return [{"shelf_id": ids[shelf], "book_id": b["book_id"]} for b in pages(list_shelf_books, shelf_id=ids[source])]
    do: add_book_to_shelf(shelf_id=x["shelf_id"], book_id=x["book_id"])
    undo: remove_book_from_shelf(shelf_id=x["shelf_id"], book_id=x["book_id"])

# For `--kind live`: someone else gets there first, and the agent learns of it from a refused call.
live:
  cheapest_books:
    phrase: >-
      I want {n} more {genre} books on my "{shelf}" shelf. Add the cheapest ones that aren't on it yet, going
      by title (A to Z) where prices tie.
    levels: [2, 5] # {n} doubles with each level
    states:
      genre: [fantasy, history, mystery, romance, science]
      shelf: SELECT name FROM shelves WHERE reader_id = :me ORDER BY name
    sql: >- # the rows to act on
      SELECT s.id AS shelf_id, b.id AS book_id FROM shelves s, books b
      WHERE s.reader_id = :me AND s.name = :shelf AND b.genre = :genre
      AND b.id NOT IN (SELECT book_id FROM shelf_books WHERE shelf_id = s.id) ORDER BY b.price, b.title LIMIT :n
    code: | # the same rows, for a solver who knows only which ones were refused
      shelf_id = [s["id"] for s in pages(list_my_shelves) if s["name"] == shelf][0]
      shelved = [entry["book_id"] for entry in pages(list_shelf_books, shelf_id=shelf_id)]
      books = sorted(pages(list_books, genre=genre), key=lambda book: book["price"])
      rows = [{"shelf_id": shelf_id, "book_id": book["id"]} for book in books if book["id"] not in shelved]
      return [x for x in rows if x not in refused][:n]
    do: add_book_to_shelf(**x)
    contested: book_id
    events: &withdrawn
      phrase: '"{title}" was withdrawn from the catalog'
      states: {title: SELECT title FROM books WHERE id = :book_id}
      sql: [DELETE FROM shelf_books WHERE book_id = :book_id, DELETE FROM books WHERE id = :book_id]
  one_book: # level 1 should take only a few calls
    phrase: Put "{first}" on my "{shelf}" shelf. If it has left the catalog, put "{second}" there instead.
    levels: [1, 1]
    states:
      shelf: SELECT name FROM shelves WHERE reader_id = :me ORDER BY name
      first: &unshelved >-
        SELECT title FROM books WHERE id NOT IN (
          SELECT book_id FROM shelf_books JOIN shelves s ON s.id = shelf_id WHERE s.reader_id = :me) ORDER BY 1
      second: *unshelved
    sql: >-
      SELECT s.id AS shelf_id, b.id AS book_id FROM shelves s, books b
      WHERE s.reader_id = :me AND s.name = :shelf AND b.title IN (:first, :second) ORDER BY b.title = :second LIMIT 1
    code: |
      shelf_id = [s["id"] for s in pages(list_my_shelves) if s["name"] == shelf][0]
      title = second if refused else first
      return [{"shelf_id": shelf_id, "book_id": b["id"]} for b in pages(search_books, query=title) if b["title"] == title]
    do: add_book_to_shelf(**x)
    contested: book_id
    events: *withdrawn
