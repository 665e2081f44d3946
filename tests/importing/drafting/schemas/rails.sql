-- A project tracker, as Rails would lay it out in PostgreSQL.
CREATE TYPE public.task_status AS ENUM ('backlog', 'todo', 'doing', 'review', 'done');
CREATE TABLE public.schema_migrations (version character varying NOT NULL PRIMARY KEY);
CREATE TABLE public.ar_internal_metadata (key character varying NOT NULL PRIMARY KEY, value character varying);

CREATE TABLE public.organizations (
    id bigserial PRIMARY KEY,
    name character varying NOT NULL,
    plan character varying DEFAULT 'free' NOT NULL,
    settings jsonb,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.users (
    id bigserial PRIMARY KEY,
    organization_id bigint NOT NULL REFERENCES public.organizations (id),
    name character varying NOT NULL,
    email character varying NOT NULL UNIQUE,
    encrypted_password character varying NOT NULL,
    admin boolean DEFAULT false NOT NULL,
    manager_id bigint REFERENCES public.users (id),
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.profiles (
    id bigserial PRIMARY KEY,
    user_id bigint NOT NULL REFERENCES public.users (id),
    bio text,
    avatar bytea,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    UNIQUE (user_id)
);

CREATE TABLE public.teams (
    id bigserial PRIMARY KEY,
    organization_id bigint NOT NULL REFERENCES public.organizations (id),
    name character varying NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    UNIQUE (organization_id, name)
);

CREATE TABLE public.memberships (
    id bigserial PRIMARY KEY,
    team_id bigint NOT NULL REFERENCES public.teams (id),
    user_id bigint NOT NULL REFERENCES public.users (id),
    role character varying DEFAULT 'member' NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    UNIQUE (team_id, user_id)
);

CREATE TABLE public.projects (
    id bigserial PRIMARY KEY,
    owner_id bigint NOT NULL REFERENCES public.users (id),
    name character varying NOT NULL,
    description text,
    archived boolean DEFAULT false NOT NULL,
    budget numeric(10,2),
    starts_on date NOT NULL,
    ends_on date,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    CHECK (ends_on >= starts_on)
);

CREATE TABLE public.milestones (
    id bigserial PRIMARY KEY,
    project_id bigint NOT NULL REFERENCES public.projects (id),
    title character varying NOT NULL,
    due_on date,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.tasks (
    id bigserial PRIMARY KEY,
    project_id bigint NOT NULL REFERENCES public.projects (id),
    assignee_id bigint REFERENCES public.users (id),
    parent_id bigint REFERENCES public.tasks (id),
    title character varying NOT NULL,
    description text,
    status public.task_status DEFAULT 'todo' NOT NULL,
    priority integer DEFAULT 2 NOT NULL,
    estimate_hours integer,
    due_on date,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    CHECK (priority BETWEEN 1 AND 4)
);

CREATE TABLE public.labels (
    id bigserial PRIMARY KEY,
    name character varying NOT NULL UNIQUE,
    color character varying,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.comments (
    id bigserial PRIMARY KEY,
    task_id bigint NOT NULL REFERENCES public.tasks (id),
    user_id bigint NOT NULL REFERENCES public.users (id),
    body text NOT NULL,
    pinned boolean DEFAULT false NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.time_entries (
    id bigserial PRIMARY KEY,
    user_id bigint NOT NULL REFERENCES public.users (id),
    task_id bigint NOT NULL REFERENCES public.tasks (id),
    minutes integer NOT NULL,
    billable boolean DEFAULT true NOT NULL,
    worked_on date NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    CHECK (minutes > 0)
);

CREATE TABLE public.watches (
    id bigserial PRIMARY KEY,
    user_id bigint NOT NULL REFERENCES public.users (id),
    task_id bigint NOT NULL REFERENCES public.tasks (id),
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL,
    UNIQUE (user_id, task_id)
);

CREATE TABLE public.notifications (
    id bigserial PRIMARY KEY,
    user_id bigint NOT NULL,
    subject character varying NOT NULL,
    kind character varying NOT NULL,
    read boolean DEFAULT false NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.attachments (
    id bigserial PRIMARY KEY,
    record_type character varying NOT NULL,
    record_id bigint NOT NULL,
    filename character varying NOT NULL,
    byte_size bigint NOT NULL,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.invoices (
    id bigserial PRIMARY KEY,
    organization_id bigint NOT NULL REFERENCES public.organizations (id),
    number character varying NOT NULL UNIQUE,
    amount_cents integer NOT NULL,
    paid_at timestamp(6) without time zone,
    created_at timestamp(6) without time zone NOT NULL,
    updated_at timestamp(6) without time zone NOT NULL
);

CREATE TABLE public.labels_tasks (
    task_id bigint NOT NULL,
    label_id bigint NOT NULL
);
CREATE UNIQUE INDEX index_labels_tasks ON public.labels_tasks USING btree (task_id, label_id);
