# Example Prometheus alert rules. They expect the job name "hookledger". Set the thresholds to suit your traffic.
groups:
  - name: hookledger
    rules:
      - alert: HookledgerDown
        expr: up{job="hookledger"} == 0 or absent(up{job="hookledger"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} is down, or cannot reach its database."

      - alert: HookledgerTurnsWebhooksAway
        expr: sum by (source) (rate(hookledger_webhook_answer_seconds_count{code="503"}[5m])) > 0
        for: 6m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.source }} is being answered with 503."

      - alert: HookledgerAnswersSlowly
        expr: histogram_quantile(0.99, sum by (source, le) (rate(hookledger_webhook_answer_seconds_bucket{code="200"}[5m]))) > 1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "One in a hundred webhooks to {{ $labels.source }} waits over a second. Senders give up after a few."

      - alert: HookledgerFallsBehind
        expr: max by (destination) (hookledger_unfinished_deliveries{status="pending"}) > 1000
        for: 15m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} deliveries are waiting for {{ $labels.destination }}."

      - alert: HookledgerNotReconciled
        expr: time() - max by (source) (hookledger_complete_up_to_timestamp_seconds) > 3600
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.source }} has not been compared with its provider for an hour."

      # Leave this one out if Hookledger's own alerts already reach you.
      - alert: HookledgerNeedsAPerson
        expr: max by (kind) (hookledger_alerts) > 0
        labels: { severity: ticket }
        annotations:
          summary: "An alert of the kind {{ $labels.kind }} stands on the dashboard."

      - alert: HookledgerCannotAlert
        expr: max(hookledger_alerts_unsent) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "The alert URL is not taking Hookledger's alerts."
