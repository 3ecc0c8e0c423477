  /api/v1/destinations:
    get:
      operationId: listDestinations
      tags: [destinations]
      summary: List destinations with their health and backlog
      x-role: support
      responses:
        "200": {description: By name., content: {application/json: {schema: {$ref: "#/components/schemas/Destinations"}}}}
        <<: *refusals
  /api/v1/destinations/{name}/pause:
    post:
      operationId: pauseDestination
      tags: [destinations]
      summary: Hold its work in all processes
      x-role: operator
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
      x-role: operator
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
      x-role: operator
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
      x-role: support
      parameters: [*cursor]
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayPage"}}}}
        <<: *refusals
    post:
      operationId: startReplay
      tags: [replays]
      summary: Start a replay
      x-role: operator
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
      x-role: support
      parameters: [*id]
      responses:
        "200": {description: Its state and counts., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayDetail"}}}}
        <<: [*notFound, *refusals]
  /api/v1/replays/{id}/events:
    get:
      operationId: listReplayEvents
      tags: [replays]
      summary: List the events behind one of its counts
      x-role: support
      parameters: [*id, {name: count, in: query, schema: {type: string, enum: [found, known, new, waiting, queued, open, settled, failed, recorded, untouched, bodiless]}, description: It defaults to found.}, *cursor]
      responses:
        "200": {description: Oldest first., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayEventPage"}}}}
        "410": {description: Its list is no longer kept., content: *error}
        <<: [*notFound, *refusals]
  /api/v1/replays/{id}/pause:
    post:
      operationId: pauseReplay
      tags: [replays]
      summary: Stop queueing for now
      x-role: operator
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
      x-role: operator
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
      x-role: operator
      parameters: [*id]
      requestBody: *why
      responses:
        "200": {description: The replay as it now stands., content: {application/json: {schema: {$ref: "#/components/schemas/ReplayDetail"}}}}
        "409": {description: "It has ended, or cannot take this action.", content: *error}
        <<: [*notFound, *refusals]
  /api/v1/customers:
    get:
      operationId: findCustomers
      tags: [customers]
      summary: Find customers
      x-role: support
      parameters: [{name: q, in: query, required: true, schema: {type: string}, description: "An email, an order or invoice number, an id, or a card's last four digits with an amount."}]
      responses:
        "200": {description: What matches., content: {application/json: {schema: {$ref: "#/components/schemas/Matches"}}}}
        <<: *refusals
  /api/v1/customers/{source}/{customer}:
    get:
      operationId: getCustomer
      tags: [customers]
      summary: Get a customer, with findings
      x-role: support
      parameters: [*inSource, *customer, *tenant]
      responses:
        "200": {description: Opening it is audited., content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}
        <<: [*notFound, *refusals]
  /api/v1/customers/{source}/{customer}/notes:
    post:
      operationId: addCustomerNote
      tags: [customers]
      summary: Add a note to a customer
      x-role: support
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
      x-role: support
      parameters: [*inSource, *customer, *tenant, {name: payment, in: query, schema: {type: string}, description: Only this payment.}]
      responses:
        "200": {description: "A timeline, each exact body and SHA256SUMS.", content: {application/zip: {schema: {type: string, format: binary}}}}
        <<: [*notFound, *refusals]
  /api/v1/payments/{source}/{payment}:
    get:
      operationId: getPayment
      tags: [customers]
      summary: Get a payment that has no customer, with findings
      x-role: support
      parameters: [*inSource, *payment, *tenant]
      responses:
        "200": {description: Opening it is audited., content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}
        <<: [*notFound, *refusals]
  /api/v1/payments/{source}/{payment}/notes:
    post:
      operationId: addPaymentNote
      tags: [customers]
      summary: Add a note to a payment that has no customer
      x-role: support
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
      x-role: support
      parameters: [*inSource, *payment, *tenant]
      responses:
        "200": {description: "A timeline, each exact body and SHA256SUMS.", content: {application/zip: {schema: {type: string, format: binary}}}}
        <<: [*notFound, *refusals]
