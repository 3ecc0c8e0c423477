# The files of this folder, joined in the order of their names, are one YAML document.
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
  - &type {name: type, in: query, schema: {type: string}}
  - &event_id {name: event_id, in: query, schema: {type: string}, description: The provider's id.}
  - &entity {name: entity, in: query, schema: {type: string}}
  - &conflict {name: conflict, in: query, schema: {type: boolean}, description: Only events with a conflicting copy.}
  - &duplicated {name: duplicated, in: query, schema: {type: boolean}, description: Only events that came more than once.}
  - &unrouted {name: unrouted, in: query, schema: {type: boolean}, description: Only events that no route took.}
  - &from {name: from, in: query, schema: {type: string}, description: "RFC 3339, a date, now, or an age such as 40m. UTC unless it has an offset."}
  - &to {name: to, in: query, schema: {type: string}, description: As from.}
  - &q {name: q, in: query, schema: {type: string}, description: Whatever the console's search box takes.}
  - &route {name: route, in: query, schema: {type: string}}
  - &destination {name: destination, in: query, schema: {type: string}}
  - &worker {name: worker, in: query, schema: {type: string}}
  - &reason {name: reason, in: query, schema: {$ref: "#/components/schemas/Reason"}}
  - &cause {name: cause, in: query, schema: {type: string}}
  - &replay {name: replay, in: query, schema: {type: string, pattern: "^[0-9]+$"}}
  - &statuses {name: status, in: query, schema: {type: array, items: {type: string, enum: [pending, processing, failed, dead]}}, description: It may be repeated.}
  - &stuck {name: stuck, in: query, schema: {type: boolean}}
