def setting_text(control, value):
    """As `settingText` in requests.ts writes it."""
    if control.period_us:
        return f"{control.period_us / value / 1e6:.6f}s"
    return f"{value / control.divisor:.10g}{control.suffix}"
