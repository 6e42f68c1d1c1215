CREATE TABLE "blobs" (
	"id" text PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "events" (
	"stream" text NOT NULL,
	"version" integer NOT NULL,
	"timeline" text NOT NULL,
	"seq" integer NOT NULL,
	"lane" text NOT NULL,
	"type" text NOT NULL,
	"type_version" smallint DEFAULT 1 NOT NULL,
	"data" text NOT NULL,
	"blob" text,
	"commit_id" uuid NOT NULL,
	"time" timestamp with time zone NOT NULL,
	CONSTRAINT "events_stream_version_pk" PRIMARY KEY("stream","version")
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"holder" text PRIMARY KEY NOT NULL,
	"beat" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "outbox" (
	"id" text PRIMARY KEY NOT NULL,
	"address" text NOT NULL,
	"name" text NOT NULL,
	"args" text NOT NULL,
	"due_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "receipts" (
	"id" text PRIMARY KEY NOT NULL,
	"digest" text NOT NULL,
	"reply" text NOT NULL,
	"time" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "snapshots" (
	"id" text PRIMARY KEY NOT NULL,
	"version" integer NOT NULL,
	"state" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "approvals" (
	"id" text PRIMARY KEY NOT NULL,
	"session" text NOT NULL,
	"pending" boolean NOT NULL,
	"requested_ms" bigint NOT NULL,
	"brief" text NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "drafts" (
	"id" text PRIMARY KEY NOT NULL,
	"runner" text NOT NULL,
	"writing" boolean NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"id" text PRIMARY KEY NOT NULL,
	"holder" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "queue" (
	"id" text PRIMARY KEY NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" text PRIMARY KEY NOT NULL,
	"session" text NOT NULL,
	"phase" text NOT NULL,
	"runner" text,
	"holder" text,
	"requested_ms" bigint NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"root" text NOT NULL,
	"parent" text,
	"run" text,
	"listed" boolean NOT NULL,
	"created_ms" bigint NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" text PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"doc" text NOT NULL,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE UNIQUE INDEX "events_timeline" ON "events" USING btree ("timeline","seq");--> statement-breakpoint
CREATE INDEX "approvals_of_session" ON "approvals" USING btree ("session","requested_ms");--> statement-breakpoint
CREATE INDEX "approvals_pending" ON "approvals" USING btree ("requested_ms") WHERE pending;--> statement-breakpoint
CREATE INDEX "approvals_newest" ON "approvals" USING btree ("requested_ms");--> statement-breakpoint
CREATE INDEX "runs_of_session" ON "runs" USING btree ("session");--> statement-breakpoint
CREATE INDEX "runs_open" ON "runs" USING btree ("runner") WHERE phase <> 'ended';--> statement-breakpoint
CREATE INDEX "sessions_newest" ON "sessions" USING btree ("created_ms","id");--> statement-breakpoint
CREATE INDEX "sessions_children" ON "sessions" USING btree ("parent") WHERE parent is not null;