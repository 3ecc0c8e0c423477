components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Made by hookledger token add or in the console.}
  schemas:
    SHA256: {type: string, pattern: "^[0-9a-f]{64}$"}
    Status: {type: string, enum: [pending, processing, failed, dead, settled]}
    Reason: {type: string, enum: [worker_gone, in_flight, no_route, unreadable, dead, paused, breaker, awaiting_create, retry_later, behind, due], description: Why a delivery has not ended.}
    Difference: {type: string, enum: [first, identical, formatting, volatile, content]}
    Error: {type: object, required: [error], properties: {error: {type: string, description: "The cause, for a person to read."}}}
    Health: {type: object, required: [status], properties: {status: {type: string, enum: [up, ready]}}}
    Acknowledgement:
      type: object
      required: [status, id]
      properties:
        status: {type: string, enum: [accepted, duplicate, conflict]}
        id: {type: string, pattern: "^[0-9]+$", description: The ledger's id.}
    Event:
      type: object
      required: [id, source, tenant, event_id, type, entity, status, routing, copies, conflict, body_sha256, received_at]
      properties: &Event
        id: {type: string, pattern: "^[0-9]+$", description: The ledger's id.}
        source: {type: string}
        tenant: {type: string}
        event_id: {type: string, description: The provider's id.}
        type: {type: string}
        entity: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        routing: {type: string, enum: [routed, unrouted, recorded]}
        copies: {type: integer, description: Receipts in all.}
        conflict: {type: boolean}
        body_sha256: {$ref: "#/components/schemas/SHA256"}
        received_at: {type: string, format: date-time}
    EventPage:
      type: object
      required: [events, next_cursor]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
    EventDetail:
      type: object
      required: [id, source, tenant, event_id, type, entity, status, routing, copies, conflict, body_sha256, received_at, receipts, deliveries]
      properties:
        <<: *Event
        receipts: {type: array, items: {$ref: "#/components/schemas/Receipt"}, description: Oldest first.}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
    Receipt:
      type: object
      required: [received_at, origin, body_sha256, difference]
      properties:
        received_at: {type: string, format: date-time}
        origin: {type: string, enum: [webhook, pull, import, token]}
        body_sha256: {$ref: "#/components/schemas/SHA256"}
        difference: {$ref: "#/components/schemas/Difference"}
    Delivery:
      type: object
      required: [id, route, status, outcome, reason, why, replay_id, queued_at, attempts]
      properties:
        id: {type: string, pattern: "^[0-9]+$"}
        route: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        outcome: {type: string, enum: [delivered, stale, dismissed, null], nullable: true}
        reason: {type: string, enum: [worker_gone, in_flight, no_route, unreadable, dead, paused, breaker, awaiting_create, retry_later, behind, due, null], nullable: true}
        why: {type: string, description: The reason as a sentence., nullable: true}
        replay_id: {type: string, pattern: "^[0-9]+$", nullable: true}
        queued_at: {type: string, format: date-time}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}, description: Oldest first; one per step tried.}
    Attempt:
      type: object
      required: [step, result, http_status, error, reply, stale, started_at, finished_at]
      properties:
        step: {type: string, description: The destination's name.}
        result: {type: string, enum: [ok, error, unknown, lost], description: "unknown is a call that got no answer, and lost one whose lease lapsed."}
        http_status: {type: integer, nullable: true}
        error: {type: string, nullable: true}
        reply: {type: string, description: The first 4 KiB of a failed reply., nullable: true}
        stale: {type: boolean}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
    Changed: {type: object, required: [changed], properties: {changed: {type: integer, description: Deliveries changed.}}}
    ChangedRows:
      type: object
      required: [changed, moved]
      properties:
        changed: {type: integer, description: Deliveries changed.}
        moved: {type: integer, description: Named rows that had moved on and were left alone.}
    Unfinished:
      type: object
      required: [row, event, source, event_id, type, route, destination, status, reason, why, stuck, attempt, worker, cause, queued_at, due_at]
      properties:
        row: {type: string, description: Names it as it is now. An action on this row is refused once it has moved.}
        event: {type: string, pattern: "^[0-9]+$"}
        source: {type: string}
        event_id: {type: string}
        type: {type: string}
        route: {type: string}
        destination: {type: string}
        status: {type: string, enum: [pending, processing, failed, dead]}
        reason: {$ref: "#/components/schemas/Reason"}
        why: {type: string}
        stuck: {type: boolean}
        attempt: {type: integer}
        worker: {type: string, nullable: true}
        cause: {type: string, nullable: true}
        queued_at: {type: string, format: date-time}
        due_at: {type: string, format: date-time}
    UnfinishedPage:
      type: object
      required: [deliveries, next_cursor]
      properties:
        deliveries: {type: array, items: {$ref: "#/components/schemas/Unfinished"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
    ReasonGroup:
      type: object
      required: [reason, destination, worker, deliveries, stuck, oldest]
      properties:
        reason: {$ref: "#/components/schemas/Reason"}
        destination: {type: string}
        worker: {type: string, nullable: true}
        deliveries: {type: integer}
        stuck: {type: integer}
        oldest: {type: string, format: date-time}
    ReasonGroups: {type: object, required: [groups], properties: {groups: {type: array, items: {$ref: "#/components/schemas/ReasonGroup"}}}}
    FailureGroup:
      type: object
      required: [source, destination, cause, unreadable, failed, dead, oldest, latest]
      properties:
        source: {type: string}
        destination: {type: string}
        cause: {type: string}
        unreadable: {type: boolean}
        failed: {type: integer}
        dead: {type: integer}
        oldest: {type: string, format: date-time}
        latest: {type: string, format: date-time}
    FailureGroups: {type: object, required: [groups], properties: {groups: {type: array, items: {$ref: "#/components/schemas/FailureGroup"}}}}
    Destination:
      type: object
      required: [name, address, paused, breaker_open, faults, failing_since, cause, pending, processing, failed, dead, oldest_wait_seconds]
      properties:
        name: {type: string}
        address: {type: string, description: Without any credential.}
        paused: {type: boolean}
        breaker_open: {type: boolean}
        faults: {type: integer, description: In a row.}
        failing_since: {type: string, format: date-time, nullable: true}
        cause: {type: string, nullable: true}
        pending: {type: integer}
        processing: {type: integer}
        failed: {type: integer}
        dead: {type: integer}
        oldest_wait_seconds: {type: number}
    Destinations: {type: object, required: [destinations], properties: {destinations: {type: array, items: {$ref: "#/components/schemas/Destination"}}}}
    Paused: {type: object, required: [name, paused], properties: {name: {type: string}, paused: {type: boolean}}}
    Retried: {type: object, required: [retried], properties: {retried: {type: integer}}}
    Conflict:
      type: object
      required: [event, body_sha256, state, found_at]
      properties:
        event: {$ref: "#/components/schemas/Event"}
        body_sha256: {$ref: "#/components/schemas/SHA256"}
        state: {type: string, enum: [open, accepted, dismissed]}
        found_at: {type: string, format: date-time}
    ConflictPage:
      type: object
      required: [conflicts, next_cursor]
      properties:
        conflicts: {type: array, items: {$ref: "#/components/schemas/Conflict"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
    Resolution: {type: object, required: [state], properties: {state: {type: string, enum: [accepted, dismissed]}}}
    Side:
      type: object
      required: [event, body_sha256, received_at, pruned]
      properties:
        event: {type: string, pattern: "^[0-9]+$"}
        body_sha256: {$ref: "#/components/schemas/SHA256"}
        received_at: {type: string, format: date-time}
        pruned: {type: boolean}
    Change:
      type: object
      required: [path, a, b, volatile]
      properties:
        path: {type: string}
        a: {type: string, description: "JSON text, so that no number is rounded. Null where the field is absent.", nullable: true}
        b: {type: string, nullable: true}
        volatile: {type: boolean}
    Comparison:
      type: object
      required: [a, b, difference, changes]
      properties:
        a: {$ref: "#/components/schemas/Side"}
        b: {$ref: "#/components/schemas/Side"}
        difference: {$ref: "#/components/schemas/Difference"}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
