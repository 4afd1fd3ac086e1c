// A queue that sends one request at a time, and drops what should no longer be sent.

export const State = Object.freeze({
  // Nothing is under way, and the last request was done.
  IDLE: "idle",
  SENDING: "sending",
  // The server said no.
  REFUSED: "refused",
  // No usable answer came. The request may or may not have been done.
  UNANSWERED: "unanswered",
  // Someone else has changed or taken the document.
  OVERTAKEN: "overtaken",
  // The page is going to another address.
  LEAVING: "leaving",
});

// What is still sent of the requests that were waiting when one ended in this state. A person's action is dropped
// because they have not seen why the one before it failed: a correction that failed is never followed by an approval.
const STILL_SENT = {
  [State.IDLE]: () => true,
  [State.REFUSED]: (request) => request.isBackground,
  [State.UNANSWERED]: (request) => request.isBackground,
  [State.OVERTAKEN]: () => false,
  [State.LEAVING]: () => false,
};

export class RequestQueue {
  state = State.IDLE;
  #waiting = [];
  #perform;
  #onChange;

  // `perform(request)` sends one and resolves to the state that follows. `onChange()` is called when the state changes.
  constructor(perform, onChange) {
    this.#perform = perform;
    this.#onChange = onChange;
  }

  // Resolves to whether the request was done.
  add(request) {
    if (this.state === State.LEAVING) return Promise.resolve(false);
    return new Promise((resolve) => {
      this.#waiting.push({ request, resolve });
      if (this.state !== State.SENDING) this.#run();
    });
  }

  leave() {
    this.#enter(State.LEAVING);
  }

  async #run() {
    this.#enter(State.SENDING);
    let outcome = State.IDLE;
    while (this.#waiting.length) {
      const { request, resolve } = this.#waiting.shift();
      outcome = await this.#perform(request).catch((error) => {
        reportError(error);
        return State.UNANSWERED;
      });
      resolve(outcome === State.IDLE);
      this.#drop((other) => !STILL_SENT[outcome](other));
    }
    this.#enter(outcome);
  }

  #drop(isDropped) {
    for (const { request, resolve } of this.#waiting) {
      if (isDropped(request)) resolve(false);
    }
    this.#waiting = this.#waiting.filter(({ request }) => !isDropped(request));
  }

  #enter(state) {
    if (this.state === State.LEAVING) return;
    this.state = state;
    this.#onChange();
  }
}
