-- For sqlc alone. The program creates the schema before the first migration, because goose keeps its table there.
CREATE SCHEMA hookledger;
