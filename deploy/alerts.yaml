# Prometheus alerts worth setting. The thresholds are starting points.
groups:
  - name: replycheck
    rules:
      - alert: RepliesGoUnchecked
        expr: replycheck_enabled == 0
      - alert: FaultsAreOnlyReported # shadow = true, in the settings or a persona
        expr: replycheck_shadow + replycheck_shadow_personas > 0
      - alert: ConfigurationDoesNotLoad # the old rules stay in force, but a new pod would not start
        expr: replycheck_config_broken == 1
        for: 2m
      - alert: AFileIsNeverReloaded
        expr: replycheck_config_restless_files > 0
        for: 2m
      - alert: JudgeFails
        expr: sum(rate(replycheck_judge_calls_total{result="failed"}[5m])) / sum(rate(replycheck_judge_calls_total[5m])) > 0.1
        for: 5m
      - alert: RepliesAreHeldOrDropped # SKIPPED is a caller that left the gateway
        expr: sum(rate(replycheck_outcomes_total{outcome=~"DROP|UNVALIDATED",reason!="SKIPPED"}[15m])) / sum(rate(replycheck_outcomes_total{outcome!="REVISE"}[15m])) > 0.05
        for: 15m
      - alert: ManyBubblesAreRefused # often a new banword that is too wide
        expr: sum(rate(replycheck_refused_bubbles_total[15m])) / sum(rate(replycheck_checked_bubbles_total[15m])) > 0.3
        for: 15m
      - alert: SidecarFails
        expr: increase(replycheck_errors_total{status=~"INTERNAL|RESOURCE_EXHAUSTED"}[5m]) > 0
      - alert: ABanwordSetIsLost
        expr: replycheck_banword_sets_lost > 0
