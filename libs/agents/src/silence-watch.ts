/** Calls `onSilence` when a whole period passes with no sign of life and nothing to excuse that. */
export class SilenceWatch {
  private timer?: NodeJS.Timeout;
  private excuses = 0;

  constructor(
    private readonly period_ms: number,
    private readonly onSilence: () => void,
  ) {}

  /** `isBusy` says whether the agent is at work on something that makes no sound. */
  start(isBusy: () => boolean): void {
    this.timer = setTimeout(() => (this.excuses > 0 || isBusy() ? this.heard() : this.onSilence()), this.period_ms);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  heard(): void {
    this.timer?.refresh();
  }

  excuse(wait: Promise<unknown>): void {
    this.excuses++;
    const over = (): void => {
      this.excuses--;
      this.heard();
    };
    wait.then(over, over);
  }
}
