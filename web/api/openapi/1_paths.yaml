paths:
  /webhooks/{source}:
    post:
      operationId: receive
      tags: [receiving]
      summary: Receive a webhook
      description: The signature headers are those of the source's provider.
      security: []
      parameters: [*inSource, {name: X-Replay-Token, in: header, schema: {type: string}, description: "Stands in for the signature, if the source has a replay_token."}]
      requestBody: {description: "The event, as its provider sends it.", content: {"*/*": {schema: {type: string, format: binary}}}}
      responses:
        "200": {description: "It is stored. Slack gets an empty body, or the answer to its handshake.", content: {application/json: {schema: {$ref: "#/components/schemas/Acknowledgement"}}}}
        "400": {description: Broken gzip or an unknown encoding., content: *error}
        "401": {description: "The signature is missing, wrong or expired.", content: *error}
        "404": {description: There is no such source., content: *error}
        "408": {description: The body took more than 10 s., content: *error}
        "409": {description: "Only with ack = processed; a copy of an event whose work is under way.", content: *error}
        "413": {description: "Over max_body, on the wire or inflated.", content: *error}
        "503": {description: "The database is away, too many bytes are in flight or, with ack = processed, the work has not succeeded. See Retry-After.", content: *error}
  /healthz:
    get:
      operationId: checkAlive
      tags: [health]
      summary: Whether the process is up
      security: []
      responses:
        "200": {description: It is., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /readyz:
    get:
      operationId: checkReady
      tags: [health]
      summary: Whether the database answers and the workers run
      security: []
      responses:
        "200": {description: They do., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: They do not., content: *error}
  /metrics:
    get:
      operationId: getMetrics
      tags: [health]
      summary: Prometheus metrics
      x-role: support
      responses:
        "200": {description: The text exposition format., content: {text/plain: {schema: {type: string}}}}
        <<: *refusals
  /api/v1/alerts:
    get:
      operationId: listAlerts
      tags: [health]
      summary: List the alerts that stand
      x-role: support
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/Alerts"}}}}
        <<: *refusals
  /api/v1/openapi.json:
    get:
      operationId: getOpenAPI
      tags: [health]
      summary: This document
      security: []
      responses:
        "200": {description: OpenAPI 3.0., content: {application/json: {schema: {type: object}}}}
  /api/v1/events:
    get:
      operationId: listEvents
      tags: [events]
      summary: List events
      x-role: support
      parameters: [*source, *tenant, *status, *type, *event_id, *entity, *conflict, *duplicated, *unrouted, *from, *to, *q, *limit, *cursor]
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
        <<: *refusals
  /api/v1/events/export:
    get:
      operationId: exportEvents
      tags: [events]
      summary: Export every event that matches
      x-role: operator
      parameters: [{name: format, in: query, required: true, schema: {type: string, enum: [csv, jsonl]}}, *source, *tenant, *status, *type, *event_id, *entity, *conflict, *duplicated, *unrouted, *from, *to, *q]
      responses:
        "200": {description: "Newest first, without bodies.", content: {text/csv: {schema: {type: string, format: binary}}, application/jsonl: {schema: {type: string, format: binary}}}}
        <<: *refusals
  /api/v1/events/{id}:
    get:
      operationId: getEvent
      tags: [events]
      summary: Get an event with its receipts and deliveries
      x-role: support
      parameters: [*id]
      responses:
        "200": {description: The event., content: {application/json: {schema: {$ref: "#/components/schemas/EventDetail"}}}}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/body:
    get:
      operationId: downloadBody
      tags: [events]
      summary: Download the exact bytes
      x-role: operator
      parameters: [*id, {name: sha256, in: query, schema: {$ref: "#/components/schemas/SHA256"}, description: Which copy. It defaults to the first.}]
      responses:
        "200": {description: The body., content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        "410": {description: "It is pruned, and in no archive.", content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/retry:
    post:
      operationId: retryEvent
      tags: [events]
      summary: Make its failed and dead deliveries due now, with a fresh schedule
      x-role: operator
      parameters: [*id]
      requestBody: *why
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}}
        "409": {description: It has nothing that this applies to., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/release:
    post:
      operationId: releaseEvent
      tags: [events]
      summary: Make its deliveries due now, taking them from any worker that holds them
      x-role: operator
      parameters: [*id]
      requestBody: *why
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}}
        "409": {description: It has nothing that this applies to., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/dismiss:
    post:
      operationId: dismissEvent
      tags: [events]
      summary: Settle its unfinished deliveries without sending them
      x-role: operator
      parameters: [*id]
      requestBody: *why
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}}
        "409": {description: It has nothing that this applies to., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/conflicts:
    get:
      operationId: listConflicts
      tags: [conflicts]
      summary: List conflicting copies
      x-role: support
      parameters: [*source, {name: decided, in: query, schema: {type: boolean}, description: List the accepted and dismissed instead of the open.}, *cursor]
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/ConflictPage"}}}}
        <<: *refusals
  /api/v1/events/{id}/conflicts/{sha256}/accept:
    post:
      operationId: acceptConflict
      tags: [conflicts]
      summary: Deliver a conflicting copy, under a new idempotency key
      x-role: operator
      parameters: [*id, *sha256]
      requestBody: *why
      responses:
        "200": {description: Its new state., content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}}
        "409": {description: It is not open., content: *error}
        "410": {description: Its body is pruned., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/conflicts/{sha256}/dismiss:
    post:
      operationId: dismissConflict
      tags: [conflicts]
      summary: Let the first copy stand
      x-role: operator
      parameters: [*id, *sha256]
      requestBody: *why
      responses:
        "200": {description: Its new state., content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}}
        "409": {description: It is not open., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/compare:
    get:
      operationId: compareCopies
      tags: [conflicts]
      summary: Compare any two copies
      x-role: support
      parameters: [{name: a, in: query, required: true, schema: {type: string}, description: "An event's id, with or without :SHA256 after it."}, {name: b, in: query, required: true, schema: {type: string}, description: As a.}]
      responses:
        "200": {description: The verdict and the changed fields., content: {application/json: {schema: {$ref: "#/components/schemas/Comparison"}}}}
        <<: [*notFound, *refusals]
  /api/v1/deliveries:
    get:
      operationId: listDeliveries
      tags: [deliveries]
      summary: List unfinished deliveries
      x-role: support
      parameters: [*source, *route, *destination, *worker, *reason, *cause, *replay, *statuses, *stuck, *limit, *cursor]
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/UnfinishedPage"}}}}
        <<: *refusals
  /api/v1/deliveries/groups:
    get:
      operationId: groupDeliveries
      tags: [deliveries]
      summary: Count unfinished deliveries by reason, destination and worker
      x-role: support
      parameters: [*source, *route, *destination, *worker, *reason, *statuses, *stuck]
      responses:
        "200": {description: The groups., content: {application/json: {schema: {$ref: "#/components/schemas/ReasonGroups"}}}}
        <<: *refusals
  /api/v1/failures:
    get:
      operationId: groupFailures
      tags: [deliveries]
      summary: Count failed and dead deliveries by cause
      x-role: support
      parameters: [*source, *route, *destination, *cause, *replay, {name: status, in: query, schema: {type: string, enum: [failed, dead]}}]
      responses:
        "200": {description: The largest groups., content: {application/json: {schema: {$ref: "#/components/schemas/FailureGroups"}}}}
        <<: *refusals
  /api/v1/deliveries/retry:
    post:
      operationId: retryDeliveries
      tags: [deliveries]
      summary: Retry named rows, or all that a filter matches
      x-role: operator
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}}
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: Nothing was changed., content: *error}
        <<: *refusals
  /api/v1/deliveries/release:
    post:
      operationId: releaseDeliveries
      tags: [deliveries]
      summary: Release named rows, or all that a filter matches
      x-role: operator
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}}
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: Nothing was changed., content: *error}
        <<: *refusals
  /api/v1/deliveries/dismiss:
    post:
      operationId: dismissDeliveries
      tags: [deliveries]
      summary: Dismiss named rows, or all that a filter matches
      x-role: operator
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}}
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: Nothing was changed., content: *error}
        <<: *refusals
