CREATE TABLE "library" (
	"id" text PRIMARY KEY NOT NULL,
	"project" text NOT NULL,
	"name" text NOT NULL,
	"doc" text NOT NULL
);
--> statement-breakpoint
CREATE INDEX "library_by_project" ON "library" USING btree ("project","name");