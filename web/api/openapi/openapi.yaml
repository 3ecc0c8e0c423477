openapi: 3.0.3
info:
  title: Hookledger
  version: "1"
  description: >-
    Every id is a string, every time RFC 3339, and every list an array even when empty. Answers may gain fields.
    An operation's x-role is the least role that may call it, of support, operator and admin. With console_listen,
    webhooks and the rest are served at different addresses.
security: [{token: []}]

# Parts that the paths repeat. They are written out there, and this key is not served.
x-shared:
  - &error {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  - &why {content: {application/json: {schema: {$ref: "#/components/schemas/Why"}}}}
  - &notFound {"404": {description: There is no such thing., content: *error}}
  - &refusals
    "400": {description: A parameter or the body is wrong; the error says which., content: *error}
    "401": {description: "The token is missing, unknown, expired or revoked.", content: *error}
    "403": {description: The token's role is too low., content: *error}
    "413": {description: The body is over 1 MiB., content: *error}
    "503": {description: The database is away. See Retry-After., content: *error}
  - &id {name: id, in: path, required: true, schema: {type: string, pattern: "^[0-9]+$"}}
  - &name {name: name, in: path, required: true, schema: {type: string}, description: The destination's.}
  - &sha256 {name: sha256, in: path, required: true, schema: {$ref: "#/components/schemas/SHA256"}, description: The conflicting copy's.}
  - &inSource {name: source, in: path, required: true, schema: {type: string}}
  - &customer {name: customer, in: path, required: true, schema: {type: string}, description: The provider's id.}
  - &payment {name: payment, in: path, required: true, schema: {type: string}, description: The provider's id.}
  - &cursor {name: cursor, in: query, schema: {type: string}, description: The last page's next_cursor.}
  - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
  - &source {name: source, in: query, schema: {type: string}}
  - &tenant {name: tenant, in: query, schema: {type: string}}
  - &status {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
  - &outcome {name: outcome, in: query, schema: {type: string, enum: [delivered, stale, dismissed, unrouted, recorded]}}
  - &type {name: type, in: query, schema: {type: string}}
  - &event_id {name: event_id, in: query, schema: {type: string}, description: The provider's id.}
  - &entity {name: entity, in: query, schema: {type: string}}
  - &conflict {name: conflict, in: query, schema: {type: boolean}, description: Only events with a conflicting copy.}
  - &duplicated {name: duplicated, in: query, schema: {type: boolean}, description: Only events that came more than once.}
  - &unrouted {name: unrouted, in: query, schema: {type: boolean}, description: Only events that no route took.}
  - &from {name: from, in: query, schema: {type: string}, description: "RFC 3339, a date, now, or an age such as 40m. UTC unless it has an offset."}
  - &to {name: to, in: query, schema: {type: string}, description: As from.}
  - &q {name: q, in: query, schema: {type: string}, description: "Whatever the console's search box takes, including path=value to search bodies."}
  - &route {name: route, in: query, schema: {type: string}}
  - &destination {name: destination, in: query, schema: {type: string}}
  - &worker {name: worker, in: query, schema: {type: string}}
  - &reason {name: reason, in: query, schema: {$ref: "#/components/schemas/Reason"}}
  - &cause {name: cause, in: query, schema: {type: string}}
  - &replay {name: replay, in: query, schema: {type: string, pattern: "^[0-9]+$"}}
  - &statuses {name: status, in: query, schema: {type: array, items: {type: string, enum: [pending, processing, failed, dead]}}, description: It may be repeated.}
  - &stuck {name: stuck, in: query, schema: {type: boolean}}
  - &settingKind {name: kind, in: path, required: true, schema: {type: string, enum: [sources, destinations, routes]}}
  - &settingName {name: name, in: path, required: true, schema: {type: string}}
  - &settingsFormat {name: format, in: query, schema: {type: string, enum: [json, toml]}}
  - &ifMatch {name: If-Match, in: header, schema: {type: string}, description: Only if it is still at this ETag.}
  - &because {name: reason, in: query, schema: {type: string}, description: For the audit log.}
  - &settingChanged
    "200": {description: "It is in force here, and on every replica within 2 s.", content: {application/json: {schema: {$ref: "#/components/schemas/SettingChanged"}}}}
    "409": {description: "It is the file's, a route needs it, or there is no key for its secret; the error says which.", content: *error}
    "412": {description: Somebody else has changed it., content: *error}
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
        "200": {description: "It is stored, or was a handshake. A sender that expects an answer of its own gets that.", content: {application/json: {schema: {$ref: "#/components/schemas/Acknowledgement"}}}}
        "400": {description: Broken gzip or an unknown encoding., content: *error}
        "401": {description: "The signature is missing, wrong or expired.", content: *error}
        "403": {description: A handshake had the wrong token., content: *error}
        "404": {description: There is no such source., content: *error}
        "408": {description: The body took more than 10 s., content: *error}
        "409": {description: "Only with ack = processed; a copy of an event whose work is under way.", content: *error}
        "413": {description: "Over max_body, on the wire or inflated, or a batch past its limits.", content: *error}
        "503": {description: "The database is away, the source's secrets cannot be opened, too many bytes are in flight or, with ack = processed, the work has not succeeded. See Retry-After.", content: *error}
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
        "200": {description: They do. The status is degraded while a background service is stalled., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: They do not., content: *error}
  /metrics:
    get:
      operationId: getMetrics
      tags: [health]
      summary: Prometheus metrics
      responses:
        "200": {description: The text exposition format., content: {text/plain: {schema: {type: string}}}}
        <<: *refusals
  /api/v1/alerts:
    get:
      operationId: listAlerts
      tags: [health]
      summary: List the alerts that stand
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/Alerts"}}}}
        <<: *refusals
  /api/v1/reindexing:
    get:
      operationId: listReindexing
      tags: [health]
      summary: Show how far indexing stored events again has come
      responses:
        "200": {description: The latest run of each source that has had one., content: {application/json: {schema: {$ref: "#/components/schemas/Reindexing"}}}}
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
      parameters: [*source, *tenant, *status, *outcome, *type, *event_id, *entity, *conflict, *duplicated, *unrouted, *from, *to, *q, *limit, *cursor]
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
        <<: *refusals
  /api/v1/events/export:
    get:
      operationId: exportEvents
      tags: [events]
      summary: Export every event that matches
      parameters: [{name: format, in: query, required: true, schema: {type: string, enum: [csv, jsonl]}}, *source, *tenant, *status, *outcome, *type, *event_id, *entity, *conflict, *duplicated, *unrouted, *from, *to, *q]
      responses:
        "200": {description: "Newest first, without bodies.", content: {text/csv: {schema: {type: string, format: binary}}, application/jsonl: {schema: {type: string, format: binary}}}}
        <<: *refusals
  /api/v1/events/{id}:
    get:
      operationId: getEvent
      tags: [events]
      summary: Get an event with its receipts and deliveries
      parameters: [*id]
      responses:
        "200": {description: The event., content: {application/json: {schema: {$ref: "#/components/schemas/EventDetail"}}}}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/body:
    get:
      operationId: downloadBody
      tags: [events]
      summary: Download the exact bytes
      parameters: [*id, {name: sha256, in: query, schema: {$ref: "#/components/schemas/SHA256"}, description: Which copy. It defaults to the one that stands.}]
      responses:
        "200": {description: The body., content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        "410": {description: "It is pruned, and in no archive.", content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/retry:
    post:
      operationId: retryEvent
      tags: [events]
      summary: Make its failed and dead deliveries due now, with a fresh schedule
      parameters: [*id]
      requestBody: *why
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: It can change nothing; the error says why., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/resend:
    post:
      operationId: resendEvent
      tags: [events]
      summary: Send it again, by today's routes
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Resend"}}}}
      responses:
        "202": {description: "Where it was queued, and why not elsewhere.", content: {application/json: {schema: {$ref: "#/components/schemas/Resent"}}}}
        "409": {description: It can queue nothing; the error says why., content: *error}
        "410": {description: Its body was pruned., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/sources/{name}/copies:
    post:
      operationId: copyEvent
      tags: [events]
      summary: Get an event as a request for a developer's handler, signed with the caller's secret
      parameters: [{name: name, in: path, required: true, schema: {type: string}, description: The source's.}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CopyWanted"}}}}
      responses:
        "200": {description: "The request. With no event, the rest has been checked and this is empty.", content: {application/json: {schema: {$ref: "#/components/schemas/EventCopy"}}}}
        "409": {description: "It is no webhook, or cannot be signed.", content: *error}
        "410": {description: Its body was pruned., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/audit:
    get:
      operationId: listAudit
      tags: [people]
      summary: List the audit log, newest first
      parameters:
        - {name: actor, in: query, schema: {type: string}}
        - {name: action, in: query, schema: {type: string}}
        - {name: target, in: query, schema: {type: string}}
        - *from
        - *to
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}, description: CSV has every entry that matches.}
        - *cursor
        - *limit
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}, text/csv: {schema: {type: string}}}}
        <<: *refusals
  /api/v1/erasures:
    post:
      operationId: erasePerson
      tags: [people]
      summary: Erase one person, for good
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [email], properties: {email: {type: string}, reason: {type: string}, dry_run: {type: boolean}}}}}}
      responses:
        "200": {description: "What was erased, or would be.", content: {application/json: {schema: {$ref: "#/components/schemas/Erasure"}}}}
        "409": {description: "A dispute is open, a delivery is unfinished or the archive is away; the error says which.", content: *error}
        <<: *refusals
  /api/v1/people/export:
    post:
      operationId: exportPerson
      tags: [people]
      summary: Get all that is held about one person
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [email], properties: {email: {type: string}, reason: {type: string}}}}}}
      responses:
        "200": {description: "Their records, events with every body, notes and cases.", content: {application/json: {schema: {type: object, required: [email, records, events, notes, cases]}}}}
        "409": {description: The archive is away., content: *error}
        <<: *refusals
  /api/v1/settings:
    get:
      operationId: listSettings
      tags: [settings]
      summary: List the sources, destinations and routes, with no secret's value
      parameters: [*settingsFormat]
      responses:
        "200": {description: The file's and the stored ones., content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}, application/toml: {schema: {type: string, format: binary}}}}
        <<: *refusals
  /api/v1/settings/history:
    get:
      operationId: listSettingChanges
      tags: [settings]
      summary: List the changes to stored settings, newest first
      parameters: [*cursor]
      responses:
        "200": {description: Up to 50., content: {application/json: {schema: {$ref: "#/components/schemas/SettingHistory"}}}}
        <<: *refusals
  /api/v1/settings/history/{id}/undo:
    post:
      operationId: undoSettingChange
      tags: [settings]
      summary: Bring back the version that an entry's latest change replaced
      parameters: [*id]
      requestBody: *why
      responses:
        <<: [*settingChanged, *notFound, *refusals]
  /api/v1/settings/{kind}/{name}:
    get:
      operationId: getSetting
      tags: [settings]
      summary: Get one, with its version as the ETag
      parameters: [*settingKind, *settingName, *settingsFormat]
      responses:
        "200": {description: Its table., content: {application/json: {schema: {$ref: "#/components/schemas/SettingTable"}}, application/toml: {schema: {type: string, format: binary}}}}
        <<: [*notFound, *refusals]
    put:
      operationId: saveSetting
      tags: [settings]
      summary: Store one, in place of any of that name
      parameters: [*settingKind, *settingName, *ifMatch, *because, {name: If-None-Match, in: header, schema: {type: string, enum: ["*"]}, description: Only if there is none yet.}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/SettingTable"}}}}
      responses:
        <<: [*settingChanged, *notFound, *refusals]
    delete:
      operationId: removeSetting
      tags: [settings]
      summary: Remove one
      parameters: [*settingKind, *settingName, *ifMatch, *because]
      responses:
        <<: [*settingChanged, *notFound, *refusals]
  /api/v1/events/{id}/release:
    post:
      operationId: releaseEvent
      tags: [events]
      summary: Make its deliveries due now, taking them from any worker that holds them
      parameters: [*id]
      requestBody: *why
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: It can change nothing; the error says why., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/dismiss:
    post:
      operationId: dismissEvent
      tags: [events]
      summary: Settle its unfinished deliveries without sending them
      parameters: [*id]
      requestBody: *why
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: It can change nothing; the error says why., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/traffic:
    get:
      operationId: getTraffic
      tags: [events]
      summary: The dashboard's totals, by default for the last 24 hours
      parameters: [*source, *from, *to]
      responses:
        "200": {description: The totals., content: {application/json: {schema: {$ref: "#/components/schemas/Traffic"}}}}
        <<: *refusals
  /api/v1/traffic/{figure}:
    get:
      operationId: listTraffic
      tags: [events]
      summary: List the rows that one of the totals counts
      parameters: [{name: figure, in: path, required: true, schema: {type: string, enum: [received, duplicates, conflicts, delivered, failed]}}, *source, *from, *to, *limit, *cursor]
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/TrafficPage"}}}}
        <<: [*notFound, *refusals]
  /api/v1/conflicts:
    get:
      operationId: listConflicts
      tags: [conflicts]
      summary: List conflicting copies
      parameters: [*source, {name: decided, in: query, schema: {type: boolean}, description: List the accepted and dismissed instead of the open.}, *cursor]
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/ConflictPage"}}}}
        <<: *refusals
  /api/v1/events/{id}/conflicts/{sha256}/accept:
    post:
      operationId: acceptConflict
      tags: [conflicts]
      summary: Make a conflicting copy the event, and queue it under a new idempotency key
      parameters: [*id, *sha256]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Acceptance"}}}}
      responses:
        "200": {description: Its new state., content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}}
        "409": {description: "It is not open, or it would go unsent and the body does not allow for that.", content: *error}
        "410": {description: Its body is pruned., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/events/{id}/conflicts/{sha256}/dismiss:
    post:
      operationId: dismissConflict
      tags: [conflicts]
      summary: Let the event stand as it is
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
      parameters: [{name: a, in: query, required: true, schema: {type: string}, description: "An event's id, with or without :SHA256 after it."}, {name: b, in: query, required: true, schema: {type: string}, description: As a.}]
      responses:
        "200": {description: The verdict and the changed fields., content: {application/json: {schema: {$ref: "#/components/schemas/Comparison"}}}}
        <<: [*notFound, *refusals]
  /api/v1/deliveries:
    get:
      operationId: listDeliveries
      tags: [deliveries]
      summary: List unfinished deliveries
      parameters: [*source, *route, *destination, *worker, *reason, *cause, *replay, *statuses, *stuck, *limit, *cursor]
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/UnfinishedPage"}}}}
        <<: *refusals
  /api/v1/deliveries/groups:
    get:
      operationId: groupDeliveries
      tags: [deliveries]
      summary: Count unfinished deliveries by reason, destination and worker
      parameters: [*source, *route, *destination, *worker, *reason, *statuses, *stuck]
      responses:
        "200": {description: The groups., content: {application/json: {schema: {$ref: "#/components/schemas/ReasonGroups"}}}}
        <<: *refusals
  /api/v1/failures:
    get:
      operationId: groupFailures
      tags: [deliveries]
      summary: Count failed and dead deliveries by cause
      parameters: [*source, *route, *destination, *cause, *replay, {name: status, in: query, schema: {type: string, enum: [failed, dead]}}]
      responses:
        "200": {description: The largest groups., content: {application/json: {schema: {$ref: "#/components/schemas/FailureGroups"}}}}
        <<: *refusals
  /api/v1/deliveries/retry:
    post:
      operationId: retryDeliveries
      tags: [deliveries]
      summary: Retry named rows, or all that a filter matches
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
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}}
      responses:
        "202": {description: How many it changed., content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRows"}}}}
        "409": {description: Nothing was changed., content: *error}
        <<: *refusals
  /api/v1/destinations:
    get:
      operationId: listDestinations
      tags: [destinations]
      summary: List destinations with their health and backlog
      responses:
        "200": {description: By name., content: {application/json: {schema: {$ref: "#/components/schemas/Destinations"}}}}
        <<: *refusals
  /api/v1/destinations/{name}/pause:
    post:
      operationId: pauseDestination
      tags: [destinations]
      summary: Hold its work in all processes
      parameters: [*name]
      requestBody: *why
      responses:
        "200": {description: Its new state., content: {application/json: {schema: {$ref: "#/components/schemas/Paused"}}}}
        <<: [*notFound, *refusals]
  /api/v1/destinations/{name}/resume:
    post:
      operationId: resumeDestination
      tags: [destinations]
      summary: End a pause
      parameters: [*name]
      requestBody: *why
      responses:
        "200": {description: Its new state., content: {application/json: {schema: {$ref: "#/components/schemas/Paused"}}}}
        <<: [*notFound, *refusals]
  /api/v1/destinations/{name}/send-waiting:
    post:
      operationId: sendWaiting
      tags: [destinations]
      summary: Resume it, close its breaker and retry all that failed there
      parameters: [*name]
      requestBody: *why
      responses:
        "202": {description: How many it retried., content: {application/json: {schema: {$ref: "#/components/schemas/Retried"}}}}
        <<: [*notFound, *refusals]
  /api/v1/replays:
    get:
      operationId: listReplays
      tags: [replays]
      summary: List replays
      parameters: [*cursor]
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayPage"}}}}
        <<: *refusals
    post:
      operationId: startReplay
      tags: [replays]
      summary: Start a replay
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewReplay"}}}}
      responses:
        "202": {description: It runs in the background. The same request while it runs gives the same id., content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        "409": {description: The same replay ended at that moment., content: *error}
        <<: *refusals
  /api/v1/replays/{id}:
    get:
      operationId: getReplay
      tags: [replays]
      summary: Get a replay
      parameters: [*id]
      responses:
        "200": {description: Its state and counts., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayDetail"}}}}
        <<: [*notFound, *refusals]
  /api/v1/replays/{id}/events:
    get:
      operationId: listReplayEvents
      tags: [replays]
      summary: List the events behind one of its counts
      parameters: [*id, {name: count, in: query, schema: {type: string, enum: [found, known, new, waiting, queued, open, settled, delivered, skipped, dismissed, failed, recorded, untouched, bodiless, to_skip, unrouted]}, description: It defaults to found.}, *cursor]
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayEventPage"}}}}
        "410": {description: Its list is no longer kept., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/replays/{id}/pause:
    post:
      operationId: pauseReplay
      tags: [replays]
      summary: Stop queueing for now
      parameters: [*id]
      requestBody: *why
      responses:
        "200": {description: The replay as it now stands., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayDetail"}}}}
        "409": {description: "It has ended, or cannot take this action.", content: *error}
        <<: [*notFound, *refusals]
  /api/v1/replays/{id}/resume:
    post:
      operationId: resumeReplay
      tags: [replays]
      summary: Go on queueing; an import needs admin
      parameters: [*id]
      requestBody: *why
      responses:
        "200": {description: The replay as it now stands., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayDetail"}}}}
        "409": {description: "It has ended, or cannot take this action.", content: *error}
        <<: [*notFound, *refusals]
  /api/v1/replays/{id}/cancel:
    post:
      operationId: cancelReplay
      tags: [replays]
      summary: Stop queueing for good
      parameters: [*id]
      requestBody: *why
      responses:
        "200": {description: The replay as it now stands., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayDetail"}}}}
        "409": {description: "It has ended, or cannot take this action.", content: *error}
        <<: [*notFound, *refusals]
  /api/v1/cases:
    get:
      operationId: listCases
      tags: [customers]
      summary: List cases
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, closed], default: open}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/CaseKind"}}
        - {name: owner, in: query, schema: {type: string}}
        - *source
        - *limit
        - *cursor
      responses:
        "200": {description: "Open ones by urgency, closed ones latest first.", content: {application/json: {schema: {$ref: "#/components/schemas/Cases"}}}}
        <<: *refusals
  /api/v1/cases/{id}/close:
    post:
      operationId: closeCase
      tags: [customers]
      summary: Close a case
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {type: object, additionalProperties: false, required: [resolution, reason], properties: {resolution: {type: string, enum: [harmless, handled]}, reason: {type: string}}}}}}
      responses:
        "200": {description: The case., content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}}
        "409": {description: Its state does not allow that., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/cases/{id}/reopen:
    post:
      operationId: reopenCase
      tags: [customers]
      summary: Reopen a case that staff closed
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {type: object, additionalProperties: false, properties: {reason: {type: string}}}}}}
      responses:
        "200": {description: The case., content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}}
        "409": {description: Its state does not allow that., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/cases/{id}/assign:
    post:
      operationId: assignCase
      tags: [customers]
      summary: Give a case an owner
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {type: object, additionalProperties: false, properties: {owner: {type: string, description: Empty for none.}}}}}}
      responses:
        "200": {description: The case., content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}}
        <<: [*notFound, *refusals]
  /api/v1/customers:
    get:
      operationId: findCustomers
      tags: [customers]
      summary: Find customers
      parameters: [{name: q, in: query, required: true, schema: {type: string}, description: "An email, an order or invoice number, an id, or a card's last four digits with an amount."}]
      responses:
        "200": {description: What matches., content: {application/json: {schema: {$ref: "#/components/schemas/Matches"}}}}
        <<: *refusals
  /api/v1/customers/{source}/{customer}:
    get:
      operationId: getCustomer
      tags: [customers]
      summary: Get a customer, with findings
      parameters: [*inSource, *customer, *tenant, {name: payment, in: query, schema: {type: string}, description: The payment that every answer is about.}]
      responses:
        "200": {description: Opening it is audited., content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}
        <<: [*notFound, *refusals]
  /api/v1/customers/{source}/{customer}/notes:
    post:
      operationId: addCustomerNote
      tags: [customers]
      summary: Add a note to a customer
      parameters: [*inSource, *customer, *tenant]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewNote"}}}}
      responses:
        "201": {description: The note., content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
        <<: [*notFound, *refusals]
  /api/v1/customers/{source}/{customer}/evidence:
    get:
      operationId: downloadCustomerEvidence
      tags: [customers]
      summary: Download the evidence pack of a customer
      parameters: [*inSource, *customer, *tenant, {name: payment, in: query, schema: {type: string}, description: Only this payment.}]
      responses:
        "200": {description: "A timeline, each exact body and SHA256SUMS.", content: {application/zip: {schema: {type: string, format: binary}}}}
        <<: [*notFound, *refusals]
  /api/v1/payments/{source}/{payment}:
    get:
      operationId: getPayment
      tags: [customers]
      summary: Get a payment that has no customer, with findings
      parameters: [*inSource, *payment, *tenant]
      responses:
        "200": {description: Opening it is audited., content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}
        <<: [*notFound, *refusals]
  /api/v1/payments/{source}/{payment}/notes:
    post:
      operationId: addPaymentNote
      tags: [customers]
      summary: Add a note to a payment that has no customer
      parameters: [*inSource, *payment, *tenant]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewNote"}}}}
      responses:
        "201": {description: The note., content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
        <<: [*notFound, *refusals]
  /api/v1/payments/{source}/{payment}/evidence:
    get:
      operationId: downloadPaymentEvidence
      tags: [customers]
      summary: Download the evidence pack of a payment that has no customer
      parameters: [*inSource, *payment, *tenant]
      responses:
        "200": {description: "A timeline, each exact body and SHA256SUMS.", content: {application/zip: {schema: {type: string, format: binary}}}}
        <<: [*notFound, *refusals]
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Made by hookledger token add or in the console.}
  schemas:
    SHA256: {type: string, pattern: "^[0-9a-f]{64}$"}
    Status: {type: string, enum: [pending, processing, failed, dead, settled]}
    Reason: {type: string, enum: [worker_gone, in_flight, no_route, unreadable, dead, paused, breaker, awaiting_create, retry_later, behind, due], description: Why a delivery has not ended.}
    Difference: {type: string, enum: [first, identical, formatting, volatile, content]}
    Error: {type: object, required: [error], properties: {error: {type: string, description: "The cause, for a person to read."}}}
    Health: {type: object, required: [status], properties: {status: {type: string, enum: [up, ready, degraded]}, stalled: {type: array, items: {type: string}}}}
    AuditPage:
      type: object
      required: [entries, next_cursor]
      properties:
        next_cursor: {type: string, nullable: true}
        entries:
          type: array
          items:
            type: object
            required: [id, at, actor, action, target, reason, detail, event]
            properties: {id: {type: string}, at: {type: string, format: date-time}, actor: {type: string}, action: {type: string}, target: {type: string}, reason: {type: string}, detail: {type: string}, event: {type: string, nullable: true}}
    Erasure:
      type: object
      required: [dry_run, events, mentions, bodies, archived, notes, records, other_emails]
      properties:
        dry_run: {type: boolean}
        events: {type: integer}
        mentions: {type: integer, description: "Among the events, other people's that name them."}
        bodies: {type: integer}
        archived: {type: integer}
        notes: {type: integer}
        records: {type: array, items: {type: string}}
        other_emails: {type: array, items: {type: string}, description: "Those records have had these too, which count as theirs."}
    Resend: {type: object, properties: {route: {type: string}, new_key: {type: boolean}, include_stale: {type: boolean}, reason: {type: string}}}
    Resent:
      type: object
      required: [routes, left]
      properties:
        routes: &texts {type: array, items: {type: string}}
        left: {type: array, items: {type: object, required: [route, why], properties: {route: {type: string}, why: {type: string}}}}
    CopyWanted: {type: object, properties: {event: {type: string, description: The ledger's id.}, secret: {type: string}, url: {type: string, description: Where it will be posted.}}}
    EventCopy: {type: object, properties: {headers: {type: object, additionalProperties: *texts}, query: {type: string}, body: {type: string, format: byte}}}
    SettingTable: {type: object, additionalProperties: true, description: "The keys of the settings file's table. A secret reads as (sealed), and is kept if sent back so."}
    Settings:
      type: object
      required: [sources, destinations, routes, in_file, warnings]
      properties:
        sources: &tables {type: object, additionalProperties: {$ref: "#/components/schemas/SettingTable"}}
        destinations: *tables
        routes: *tables
        in_file: *texts
        warnings: *texts
    SettingChanged: {type: object, required: [version, changes, warnings], properties: {version: {type: string}, changes: *texts, warnings: *texts}}
    SettingHistory:
      type: object
      required: [changes, next_cursor]
      properties:
        next_cursor: {type: string, nullable: true}
        changes:
          type: array
          items:
            type: object
            required: [id, at, actor, kind, name, summary, undoable]
            properties: {id: {type: string}, at: {type: string, format: date-time}, actor: {type: string}, kind: {type: string}, name: {type: string}, summary: {type: string}, undoable: {type: boolean}}
    Acknowledgement:
      type: object
      required: [status, id]
      properties:
        status: {type: string, enum: [accepted, duplicate, conflict, empty], description: Only a batch with no items is empty.}
        id: {type: string, pattern: "^[0-9]+$", description: "The ledger's id. For a batch, that of its first event with this status, and 0 if it is empty."}
        events: {type: array, description: A batch's events in order., items: {type: object, required: [status, id], properties: {status: {type: string}, id: {type: string}}}}
    Event:
      type: object
      required: [id, source, tenant, event_id, type, entity, status, outcome, routing, copies, conflict, body_sha256, received_at]
      properties: &Event
        id: {type: string, pattern: "^[0-9]+$", description: The ledger's id.}
        source: {type: string}
        tenant: {type: string}
        event_id: {type: string, description: The provider's id.}
        type: {type: string}
        entity: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        outcome: {type: string, enum: [delivered, stale, dismissed, unrouted, recorded, null], nullable: true, description: Null while it is unfinished.}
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
        unsearched: {type: integer, description: "With q as path=value: the events that this page passed over because their bodies are pruned or archived. Absent if none."}
    EventDetail:
      type: object
      required: [id, source, tenant, event_id, type, entity, status, outcome, routing, copies, conflict, body_sha256, received_at, receipts, deliveries]
      properties:
        <<: *Event
        receipts: {type: array, items: {$ref: "#/components/schemas/Receipt"}, description: Oldest first.}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
    Receipt:
      type: object
      required: [received_at, origin, body_sha256, difference]
      properties:
        received_at: {type: string, format: date-time}
        origin: {type: string, enum: [webhook, pull, import, token, backfill]}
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
      required: [step, result, http_status, error, reply, stale, repeated, started_at, finished_at]
      properties:
        repeated: {type: boolean, description: "A SQL step that had taken effect before, so its function was not called."}
        step: {type: string, description: The destination's name.}
        result: {type: string, enum: [ok, error, unknown, lost], description: "unknown is a call that got no answer, and lost one whose lease lapsed."}
        http_status: {type: integer, nullable: true}
        error: {type: string, nullable: true}
        reply: {type: string, description: The first 4 KiB of a failed reply., nullable: true}
        stale: {type: boolean}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
    Left:
      type: array
      description: The deliveries that were left as they were, by reason.
      items:
        type: object
        required: [reason, why, deliveries]
        properties:
          reason: {type: string, enum: [moved, not_failed, no_route, unreadable, dead, paused, breaker, behind, due]}
          why: {type: string}
          deliveries: {type: integer}
    ChangedRows:
      type: object
      required: [changed, held, cut_off, moved, left]
      properties:
        changed: {type: integer, description: Deliveries changed.}
        held: {type: integer, description: Those among them that still wait for a paused or held destination.}
        cut_off: {type: integer, description: "Those among them that were in flight, and may have taken effect."}
        moved: {type: integer, description: Rows that had moved on and were left alone.}
        left: {$ref: "#/components/schemas/Left"}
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
    Retried: {type: object, required: [retried, left], properties: {retried: {type: integer}, left: {$ref: "#/components/schemas/Left"}}}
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
    Resolution:
      type: object
      required: [state, routes]
      properties:
        state: {type: string, enum: [accepted, dismissed]}
        routes: {type: array, items: {type: string}, description: Those on which the copy is queued.}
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
      required: [path, a, b, volatile, other_version]
      properties:
        other_version: {type: boolean, description: "It is volatile only because the API versions differ, and so was not compared."}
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
    Started: {type: object, required: [id], properties: {id: {type: string, pattern: "^[0-9]+$"}}}
    Replay:
      type: object
      required: [id, state, phase, error, kind, source, from, to, types, statuses, route, rate, dry_run, record_only, new_key, include_stale, reason, started_by, started_at, finished_at, found, known, new, waiting, queued, settled, delivered, skipped, dismissed, failed, recorded, untouched, bodiless, rejected, to_skip, unrouted, delay, warnings]
      properties: &Replay
        id: {type: string, pattern: "^[0-9]+$"}
        state: {type: string, enum: [running, paused, done, cancelled, failed]}
        phase: {type: string, enum: [listing, queueing, draining]}
        error: {type: string, description: Why it failed; otherwise empty.}
        kind: {type: string, enum: [ledger, provider, import, backfill]}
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
        include_stale: {type: boolean}
        reason: {type: string}
        started_by: {type: string}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, nullable: true}
        found: {type: integer, description: Distinct events in the window.}
        known: {type: integer, description: Those that the ledger already had.}
        new: {type: integer, description: Those that it did not.}
        waiting: {type: integer, description: Not yet dealt with.}
        queued: {type: integer, description: Given deliveries; settled and failed are among them.}
        settled: {type: integer, description: The sum of delivered and skipped and dismissed.}
        delivered: {type: integer, description: Taken by the destinations of every route.}
        skipped: {type: integer, description: Skipped as stale on some route.}
        dismissed: {type: integer, description: Given up by staff on some route.}
        to_skip: {type: integer, description: Expected at listing to be skipped as stale. A ledger replay counts them in a dry run.}
        unrouted: {type: integer, description: Found at listing to have no route.}
        failed: {type: integer, description: Failed once; they go on by their route's schedule.}
        recorded: {type: integer, description: Stored without deliveries.}
        untouched: {type: integer, description: Unrouted or unreadable or already under way.}
        bodiless: {type: integer, description: Not sent because the body is gone.}
        rejected: {type: integer, description: Records of a file that are not events.}
        delay: {type: string, description: Why the provider is being left alone; otherwise empty.}
        warnings: {type: array, items: {$ref: "#/components/schemas/ReplayWarning"}}
    ReplayDetail:
      type: object
      required: [id, state, phase, error, kind, source, from, to, types, statuses, route, rate, dry_run, record_only, new_key, include_stale, reason, started_by, started_at, finished_at, found, known, new, waiting, queued, settled, delivered, skipped, dismissed, failed, recorded, untouched, bodiless, rejected, to_skip, unrouted, delay, warnings, by_type, steered]
      properties:
        <<: *Replay
        by_type: {type: array, items: {$ref: "#/components/schemas/ReplayType"}}
        steered: {type: array, items: {$ref: "#/components/schemas/ReplaySteering"}, description: Who paused or resumed or cancelled it; newest first.}
    ReplaySteering:
      type: object
      required: [state, by, reason, at]
      properties:
        state: {type: string, enum: [running, paused, cancelled]}
        by: {type: string}
        reason: {type: string}
        at: {type: string, format: date-time}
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
        kind: {type: string, enum: [past_history, partial_history, before_first_event, never_received, api_version, accounts, refused_account, unrouted, pruned, sent_again, new_key, record_mode, stale]}
        text: {type: string}
    ReplayPage:
      type: object
      required: [replays, next_cursor]
      properties:
        replays: {type: array, items: {$ref: "#/components/schemas/Replay"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
    ReplayEvent:
      type: object
      required: [id, event_id, type, at, result, outcome]
      properties:
        id: {type: string, pattern: "^[0-9]+$", description: Null while the ledger does not have it., nullable: true}
        event_id: {type: string}
        type: {type: string}
        at: {type: string, format: date-time}
        result: {type: string, enum: [known, waiting, queued, settled, failed, recorded, untouched, bodiless]}
        outcome: {type: string, enum: [delivered, skipped, dismissed, null], nullable: true, description: Null unless the result is settled.}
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
        payment: {type: string, description: "The payment that was searched for or asked about, or empty."}
    Matches:
      type: object
      required: [customers, payments, capped]
      properties:
        customers: {type: array, items: {$ref: "#/components/schemas/Match"}}
        payments: {type: array, items: {$ref: "#/components/schemas/Match"}, description: Payments that have no customer.}
        capped: {type: boolean, description: More matched than are listed.}
    Customer:
      type: object
      required: [source, tenant, id, email, name, payments, findings, reply, notes, related, trust, answers, cases, related_payments]
      properties:
        <<: *Match
        payments: {type: array, items: {$ref: "#/components/schemas/Payment"}}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        reply: {type: string, description: The reply to charged_twice.}
        answers: {type: array, items: {$ref: "#/components/schemas/Answer"}, description: One for each question.}
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}}
        related_payments: {type: array, items: {$ref: "#/components/schemas/Payment"}, description: "Those of other records that share an email, an order or a card."}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
        related: {type: array, items: {$ref: "#/components/schemas/Match"}}
        trust: {$ref: "#/components/schemas/Trust"}
    Payment:
      type: object
      required: [id, amount, refunded, currency, status, released, at, at_known, card_last4, order, invoice, dispute, events, taken, returned, returning, kept, bounced, refunds, statement]
      properties:
        id: {type: string}
        amount: {type: string, description: A decimal in major units.}
        refunded: {type: string}
        currency: {type: string, description: In capitals.}
        status: {type: string, enum: [pending, held, paid, failed, partly_refunded, refunded, disputed]}
        released: {type: boolean, description: It failed because a hold was let go.}
        bounced: {type: boolean, description: It failed because the bank returned a debit unpaid.}
        taken: {type: string, description: What was captured.}
        returned: {type: string, description: "Refunds that succeeded, chargebacks and a bounced debit."}
        returning: {type: string, description: Refunds that are pending.}
        kept: {type: string, description: Taken less returned.}
        refunds:
          type: array
          items:
            type: object
            required: [id, amount, state, at, bank_reference]
            properties:
              id: {type: string, nullable: true, description: Null when only the payment's running total tells of it.}
              amount: {type: string}
              state: {type: string, enum: [succeeded, pending, needs_action, failed, cancelled]}
              at: {type: string, format: date-time, nullable: true}
              bank_reference: {type: string, nullable: true}
        statement:
          type: object
          description: What the buyer's statement shows.
          required: [amount, currency, descriptor]
          properties: {amount: {type: string}, currency: {type: string}, descriptor: {type: string, nullable: true}}
        at: {type: string, format: date-time}
        at_known: {type: boolean, description: "False when only a refund or a dispute tells of the payment. Then at is the time of that event, and the payment was earlier."}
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
      required: [kind, summary, reasons, payments, owed]
      properties:
        kind: {type: string, enum: [double_charge_refunded, possible_double_charge, separate_purchases, failed_then_paid, notified_twice, charged_once, not_enough_data]}
        summary: {type: string}
        reasons: {type: array, items: {type: string}}
        payments: {type: array, items: {type: string}}
        owed: {type: string, description: What would still have to go back if only one purchase was meant.}
    Answer:
      type: object
      required: [question, kind, attention, summary, payments, reply, event, case]
      properties:
        question: {type: string, enum: [charged_twice, no_access, refund, cancelled, unrecognised, dispute]}
        kind: {type: string, description: The runbook for support lists each question's kinds.}
        attention: {type: boolean, description: Somebody has to act.}
        summary: {type: string}
        payments: {type: array, items: {type: string}}
        reply: {type: string, description: "To send the customer, with dates in UTC."}
        event: {type: string, pattern: "^[0-9]+$", nullable: true, description: The event that was not delivered.}
        case: {type: string, pattern: "^[0-9]+$", nullable: true}
    CaseKind: {type: string, enum: [double_charge, dispute, refund_failed, not_delivered, billed_after_cancel]}
    Case:
      type: object
      required: [id, kind, state, source, tenant, customer, payments, summary, opened_at, due_by, owner, resolution, closed_at, closed_by, reason]
      properties:
        id: {type: string, pattern: "^[0-9]+$"}
        kind: {$ref: "#/components/schemas/CaseKind"}
        state: {type: string, enum: [open, closed]}
        source: {type: string}
        tenant: {type: string}
        customer: {type: string, nullable: true, description: Null when its payments have none.}
        payments: {type: array, items: {type: string}}
        summary: {type: string}
        opened_at: {type: string, format: date-time}
        due_by: {type: string, format: date-time, nullable: true, description: When a dispute's evidence is due.}
        owner: {type: string, nullable: true}
        resolution: {type: string, enum: [harmless, handled, mended, won, lost, null], nullable: true}
        closed_at: {type: string, format: date-time, nullable: true}
        closed_by: {type: string, nullable: true, description: Null when it closed itself.}
        reason: {type: string, nullable: true}
    Cases:
      type: object
      required: [cases, next_cursor]
      properties:
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}}
        next_cursor: {type: string, description: Give it as cursor for the next page. Null on the last., nullable: true}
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
        kind: {type: string, enum: [dead, conflict, breaker, failing, stuck, stalled, refused, silent, missed, reconcile, settings, dispute_due, api_version, citus_worker]}
        source: {type: string, description: Empty unless it concerns exactly one.}
        text: {type: string}
        path: {type: string, description: The console page that deals with it.}
        raised_at: {type: string, format: date-time}
        unsent: {type: string, description: Why the alert URL has not taken it; otherwise empty.}
    Alerts: {type: object, required: [alerts], properties: {alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}}}
    ReindexingRun:
      type: object
      required: [source, started_at, finished_at, done, total, unread, error]
      properties:
        source: {type: string}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, nullable: true}
        done: {type: integer}
        total: {type: integer, description: Zero until the events are counted. Ten million or more are not counted.}
        unread: {type: integer, description: Events among done whose bodies are gone. They stay as indexed before.}
        error: {type: string, description: Why the latest batch failed; otherwise empty.}
    Reindexing: {type: object, required: [runs], properties: {runs: {type: array, items: {$ref: "#/components/schemas/ReindexingRun"}}}}
    Why: {type: object, additionalProperties: false, properties: {reason: {type: string, description: For the audit log.}}}
    Acceptance:
      type: object
      additionalProperties: false
      properties:
        reason: {type: string, description: For the audit log.}
        include_stale: {type: boolean, description: "Send it, marked as stale, where a route would skip it."}
        record_only: {type: boolean, description: Send it nowhere.}
    Traffic:
      type: object
      required: [from, to, received, duplicates, conflicts, refused, delivered, failed]
      properties:
        from: {type: string, format: date-time}
        to: {type: string, format: date-time}
        received: {type: integer, description: New events.}
        duplicates: {type: integer, description: Arrivals that repeated a known event.}
        conflicts: {type: integer, description: Arrivals of a known id with other content.}
        refused: {type: integer, description: Requests turned away in the minutes that the window touches.}
        delivered: {type: integer, description: Deliveries that their last destination took.}
        failed: {type: integer, description: Attempts that did not succeed.}
    TrafficPage:
      type: object
      required: [rows, next_cursor]
      properties:
        next_cursor: {type: string, nullable: true}
        rows:
          type: array
          items:
            type: object
            required: [at, event, source, event_id, type, origin, route, destination, error]
            properties:
              at: {type: string, format: date-time}
              event: {type: string, pattern: "^[0-9]+$"}
              source: {type: string}
              event_id: {type: string}
              type: {type: string}
              origin: {type: string, nullable: true, description: An arrival's.}
              route: {type: string, nullable: true, description: A delivery's.}
              destination: {type: string, nullable: true, description: An attempt's.}
              error: {type: string, nullable: true, description: An attempt's.}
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
        kind: {type: string, enum: [ledger, provider, backfill], description: ledger sends stored events again; provider pulls missed ones; backfill reads older payments and delivers nothing.}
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
        include_stale: {type: boolean, description: Send older snapshots too where their route would skip them; they go marked as stale.}
        reason: {type: string, description: For the audit log.}
