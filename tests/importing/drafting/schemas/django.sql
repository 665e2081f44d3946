-- A shop, as Django would lay it out in SQLite.

CREATE TABLE "django_migrations" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "app" varchar(255) NOT NULL,
    "name" varchar(255) NOT NULL,
    "applied" datetime NOT NULL
);

CREATE TABLE "django_content_type" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "app_label" varchar(100) NOT NULL,
    "model" varchar(100) NOT NULL
);

CREATE TABLE "auth_permission" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "content_type_id" bigint NOT NULL REFERENCES "django_content_type" ("id") DEFERRABLE INITIALLY DEFERRED,
    "codename" varchar(100) NOT NULL
);

CREATE TABLE "auth_group" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" varchar(150) NOT NULL UNIQUE
);

CREATE TABLE "auth_user" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "password" varchar(128) NOT NULL,
    "last_login" datetime NULL,
    "username" varchar(150) NOT NULL UNIQUE,
    "first_name" varchar(150) NOT NULL,
    "last_name" varchar(150) NOT NULL,
    "email" varchar(254) NOT NULL,
    "is_staff" bool NOT NULL,
    "is_active" bool NOT NULL,
    "date_joined" datetime NOT NULL
);

CREATE TABLE "auth_user_groups" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "user_id" bigint NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED,
    "group_id" bigint NOT NULL REFERENCES "auth_group" ("id") DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (user_id, group_id)
);

CREATE TABLE "catalog_category" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" varchar(80) NOT NULL,
    "slug" varchar(50) NOT NULL UNIQUE,
    "parent_id" bigint REFERENCES "catalog_category" ("id") DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE "catalog_brand" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" varchar(80) NOT NULL,
    "website" varchar(200) NOT NULL
);

CREATE TABLE "catalog_tag" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" varchar(40) NOT NULL UNIQUE
);

CREATE TABLE "catalog_product" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" varchar(200) NOT NULL,
    "sku" varchar(32) NOT NULL UNIQUE,
    "description" text NOT NULL,
    "price" decimal NOT NULL,
    "stock" integer unsigned NOT NULL CHECK ("stock" >= 0),
    "is_featured" bool NOT NULL,
    "attributes" text NULL CHECK ((JSON_VALID("attributes") OR "attributes" IS NULL)),
    "created" datetime NOT NULL,
    "brand_id" bigint NOT NULL REFERENCES "catalog_brand" ("id") DEFERRABLE INITIALLY DEFERRED,
    "category_id" bigint NOT NULL REFERENCES "catalog_category" ("id") DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE "catalog_product_tags" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "product_id" bigint NOT NULL REFERENCES "catalog_product" ("id") DEFERRABLE INITIALLY DEFERRED,
    "tag_id" bigint NOT NULL REFERENCES "catalog_tag" ("id") DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (product_id, tag_id)
);

CREATE TABLE "catalog_review" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "rating" smallint unsigned NOT NULL CHECK ("rating" >= 1 AND "rating" <= 5),
    "body" text NOT NULL,
    "is_public" bool NOT NULL,
    "created" datetime NOT NULL,
    "product_id" bigint NOT NULL REFERENCES "catalog_product" ("id") DEFERRABLE INITIALLY DEFERRED,
    "user_id" bigint NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (user_id, product_id)
);

CREATE TABLE "shop_address" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "label" varchar(40) NOT NULL,
    "street" varchar(200) NOT NULL,
    "city" varchar(80) NOT NULL,
    "country" varchar(2) NOT NULL,
    "user_id" bigint NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE "shop_coupon" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "code" varchar(20) NOT NULL UNIQUE,
    "percent" integer NOT NULL,
    "valid_from" date NOT NULL,
    "valid_to" date NOT NULL
);

CREATE TABLE "shop_order" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "number" varchar(20) NOT NULL UNIQUE,
    "status" varchar(12) NOT NULL,
    "is_gift" bool NOT NULL,
    "total" decimal NOT NULL,
    "created" datetime NOT NULL,
    "modified" datetime NOT NULL,
    "coupon_id" bigint REFERENCES "shop_coupon" ("id") DEFERRABLE INITIALLY DEFERRED,
    "user_id" bigint NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE "shop_orderitem" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "quantity" integer unsigned NOT NULL CHECK ("quantity" >= 0),
    "unit_price" decimal NOT NULL,
    "order_id" bigint NOT NULL REFERENCES "shop_order" ("id") DEFERRABLE INITIALLY DEFERRED,
    "product_id" bigint NOT NULL REFERENCES "catalog_product" ("id") DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE "shop_payment" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "method" varchar(20) NOT NULL,
    "amount" decimal NOT NULL,
    "paid_at" datetime NOT NULL,
    "order_id" bigint NOT NULL REFERENCES "shop_order" ("id") DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (order_id)
);

CREATE TABLE "shop_cartitem" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "quantity" integer unsigned NOT NULL,
    "added" datetime NOT NULL,
    "product_id" bigint NOT NULL REFERENCES "catalog_product" ("id") DEFERRABLE INITIALLY DEFERRED,
    "user_id" bigint NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (user_id, product_id)
);

CREATE TABLE "shop_wishlist" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" varchar(80) NOT NULL,
    "is_public" bool NOT NULL,
    "owner_id" bigint NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE "shop_wishlist_products" (
    "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
    "wishlist_id" bigint NOT NULL REFERENCES "shop_wishlist" ("id") DEFERRABLE INITIALLY DEFERRED,
    "product_id" bigint NOT NULL REFERENCES "catalog_product" ("id") DEFERRABLE INITIALLY DEFERRED,
    UNIQUE (wishlist_id, product_id)
);
