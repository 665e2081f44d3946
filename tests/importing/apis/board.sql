CREATE TABLE companies (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  city TEXT NOT NULL
);
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  company_id INTEGER NOT NULL REFERENCES companies (id),
  title TEXT NOT NULL,
  status TEXT NOT NULL,
  "from" TEXT NOT NULL CHECK ("from" IN ('agency', 'direct')),
  openings INTEGER NOT NULL CHECK (openings BETWEEN 1 AND 9),
  details JSON,
  created_at TIMESTAMP NOT NULL
);
CREATE TABLE skills (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
);
CREATE TABLE job_skills (
  job_id INTEGER NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  skill_id INTEGER NOT NULL REFERENCES skills (id),
  PRIMARY KEY (job_id, skill_id)
);
CREATE TABLE invoices (
  id INTEGER PRIMARY KEY,
  company_id INTEGER NOT NULL REFERENCES companies (id),
  amount NUMERIC(8, 2) NOT NULL
);
