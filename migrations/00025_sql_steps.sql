-- +goose Up
-- A SQL step is sent whole, with its COMMIT, so the server must be the one to refuse it when its lease has gone.
-- +goose StatementBegin
CREATE FUNCTION hookledger.require_lease(event bigint, delivery bigint, held_token bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM hookledger.queue q WHERE q.event_id = event AND q.id + 0 = delivery AND q.token = held_token FOR UPDATE;
    IF NOT found THEN
        RAISE EXCEPTION 'the lease was lost';
    END IF;
END
$$;
-- +goose StatementEnd
