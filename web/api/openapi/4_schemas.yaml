    Started: {type: object, required: [id], properties: {id: {type: string, pattern: "^[0-9]+$"}}}
    Replay:
      type: object
      required: [id, state, phase, error, kind, source, from, to, types, statuses, route, rate, dry_run, record_only, new_key, reason, started_by, started_at, finished_at, found, known, new, waiting, queued, settled, failed, recorded, untouched, bodiless, rejected, delay, warnings]
      properties: &Replay
        id: {type: string, pattern: "^[0-9]+$"}
        state: {type: string, enum: [running, paused, done, cancelled, failed]}
        phase: {type: string, enum: [listing, queueing, draining]}
        error: {type: string, description: Why it failed; otherwise empty.}
        kind: {type: string, enum: [ledger, provider, import]}
        source: {type: string}
        from: {type: string, format: date-time}
        to: {type: string, format: date-time}
        types: {type: array, items: {type: string}}
        statuses: {type: array, items: {type: string}}
        route: {type: string}
        rate: {type: number}
        dry_run: {type: boolean}
        record_only: {type: boolean}
        new_key: {type: boolean}
        reason: {type: string}
        started_by: {type: string}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, nullable: true}
        found: {type: integer, description: Distinct events in the window.}
        known: {type: integer, description: Those that the ledger already had.}
        new: {type: integer, description: Those that it did not.}
        waiting: {type: integer, description: Not yet dealt with.}
        queued: {type: integer, description: Given deliveries; settled and failed are among them.}
        settled: {type: integer}
        failed: {type: integer, description: Failed once; they go on by their route's schedule.}
        recorded: {type: integer, description: Stored without deliveries.}
        untouched: {type: integer, description: Unrouted or unreadable or already under way.}
        bodiless: {type: integer, description: Not sent because the body is gone.}
        rejected: {type: integer, description: Records of a file that are not events.}
        delay: {type: string, description: Why the provider is being left alone; otherwise empty.}
        warnings: {type: array, items: {$ref: "#/components/schemas/ReplayWarning"}}
    ReplayDetail:
      type: object
      required: [id, state, phase, error, kind, source, from, to, types, statuses, route, rate, dry_run, record_only, new_key, reason, started_by, started_at, finished_at, found, known, new, waiting, queued, settled, failed, recorded, untouched, bodiless, rejected, delay, warnings, by_type]
      properties:
        <<: *Replay
        by_type: {type: array, items: {$ref: "#/components/schemas/ReplayType"}}
    ReplayType:
      type: object
      required: [type, found, taken]
      properties:
        type: {type: string}
        found: {type: integer}
        taken: {type: integer, description: Those that it stores or sends.}
    ReplayWarning:
      type: object
      required: [kind, text]
      properties:
        kind: {type: string, enum: [past_history, before_first_event, never_received, api_version, accounts, unrouted, pruned, sent_again, new_key, record_mode]}
        text: {type: string}
    ReplayPage:
      type: object
      required: [replays, next_cursor]
      properties:
        replays: {type: array, items: {$ref: "#/components/schemas/Replay"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
    ReplayEvent:
      type: object
      required: [id, event_id, type, at, result]
      properties:
        id: {type: string, pattern: "^[0-9]+$", description: Null while the ledger does not have it., nullable: true}
        event_id: {type: string}
        type: {type: string}
        at: {type: string, format: date-time}
        result: {type: string, enum: [known, waiting, queued, settled, failed, recorded, untouched, bodiless]}
    ReplayEventPage:
      type: object
      required: [events, next_cursor]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/ReplayEvent"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
    Match:
      type: object
      required: [source, tenant, id, email, name]
      properties: &Match
        source: {type: string}
        tenant: {type: string}
        id: {type: string}
        email: {type: string}
        name: {type: string}
    Matches:
      type: object
      required: [customers, payments, capped]
      properties:
        customers: {type: array, items: {$ref: "#/components/schemas/Match"}}
        payments: {type: array, items: {$ref: "#/components/schemas/Match"}, description: Payments that have no customer.}
        capped: {type: boolean, description: More matched than are listed.}
    Customer:
      type: object
      required: [source, tenant, id, email, name, payments, findings, reply, notes, related, trust]
      properties:
        <<: *Match
        payments: {type: array, items: {$ref: "#/components/schemas/Payment"}}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        reply: {type: string, description: A reply to send the customer.}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
        related: {type: array, items: {$ref: "#/components/schemas/Match"}}
        trust: {$ref: "#/components/schemas/Trust"}
    Payment:
      type: object
      required: [id, amount, refunded, currency, status, released, at, card_last4, order, invoice, dispute, events]
      properties:
        id: {type: string}
        amount: {type: string, description: A decimal in major units.}
        refunded: {type: string}
        currency: {type: string, description: In capitals.}
        status: {type: string, enum: [pending, held, paid, failed, partly_refunded, refunded, disputed]}
        released: {type: boolean, description: It failed because a hold was let go.}
        at: {type: string, format: date-time}
        card_last4: {type: string}
        order: {type: string}
        invoice: {type: string}
        dispute: {nullable: true, allOf: [{$ref: "#/components/schemas/Dispute"}]}
        events: {type: array, items: {type: string, pattern: "^[0-9]+$"}}
    Dispute:
      type: object
      required: [id, state, open, reason, due_by]
      properties:
        id: {type: string}
        state: {type: string}
        open: {type: boolean}
        reason: {type: string}
        due_by: {type: string, format: date-time, nullable: true}
    Finding:
      type: object
      required: [kind, summary, reasons, payments]
      properties:
        kind: {type: string, enum: [double_charge_refunded, possible_double_charge, separate_purchases, failed_then_paid, notified_twice, charged_once, not_enough_data]}
        summary: {type: string}
        reasons: {type: array, items: {type: string}}
        payments: {type: array, items: {type: string}}
    Note:
      type: object
      required: [id, author, text, written_at]
      properties:
        id: {type: string, pattern: "^[0-9]+$"}
        author: {type: string}
        text: {type: string}
        written_at: {type: string, format: date-time}
    Trust:
      type: object
      required: [complete_up_to, records_begin, never_sent, pruned, capped]
      properties:
        complete_up_to: {type: string, format: date-time, description: When the source was last compared with its provider., nullable: true}
        records_begin: {type: string, format: date-time}
        never_sent: {type: array, items: {type: string}, description: Event types that the source has never sent.}
        pruned: {type: integer, description: Events whose bodies are gone.}
        capped: {type: boolean}
    Alert:
      type: object
      required: [id, kind, source, text, path, raised_at, unsent]
      properties:
        id: {type: string, pattern: "^[0-9]+$"}
        kind: {type: string, enum: [dead, conflict, breaker, stuck, refused, silent, missed, reconcile, settings]}
        source: {type: string, description: Empty unless it concerns exactly one.}
        text: {type: string}
        path: {type: string, description: The console page that deals with it.}
        raised_at: {type: string, format: date-time}
        unsent: {type: string, description: Why the alert URL has not taken it; otherwise empty.}
    Alerts: {type: object, required: [alerts], properties: {alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}}}
    Why: {type: object, additionalProperties: false, properties: {reason: {type: string, description: For the audit log.}}}
    NewNote: {type: object, additionalProperties: false, required: [text], properties: {text: {type: string}}}
    Selection:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        rows: {type: array, items: {type: string}, maxItems: 500, description: Rows as a listing named them. Give either these or a filter.}
        filter: {$ref: "#/components/schemas/DeliveryFilter"}
        reason: {type: string, description: For the audit log.}
    DeliveryFilter:
      type: object
      additionalProperties: false
      properties:
        source: {type: string}
        route: {type: string}
        destination: {type: string}
        worker: {type: string}
        reason: {$ref: "#/components/schemas/Reason"}
        cause: {type: string}
        replay: {type: string, pattern: "^[0-9]+$"}
        statuses: {type: array, items: {type: string, enum: [pending, processing, failed, dead]}}
        stuck: {type: boolean}
    NewReplay:
      type: object
      additionalProperties: false
      required: [kind, source, from]
      properties:
        kind: {type: string, enum: [ledger, provider], description: ledger sends stored events again; provider pulls missed ones.}
        source: {type: string}
        from: {type: string, description: "RFC 3339, a date, now, or an age such as 40m. UTC unless it has an offset."}
        to: {type: string, description: The same; it defaults to now and is not included.}
        types: {type: array, items: {type: string}, description: Globs.}
        statuses: {type: array, items: {type: string}, description: For ledger. It defaults to failed and dead; settled runs events again.}
        route: {type: string, description: For ledger.}
        rate: {type: number, description: Events a second; 0 is unlimited.}
        dry_run: {type: boolean, description: Count and change nothing.}
        record_only: {type: boolean, description: For provider; store and deliver nothing.}
        new_key: {type: boolean, description: For ledger; send under a new idempotency key.}
        reason: {type: string, description: For the audit log.}
