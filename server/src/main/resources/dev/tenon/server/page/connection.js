// The socket to the server. It connects again by itself, and has each subscription ask anew.

const STORED_TOKEN = 'tenon.token';
const RETRY_MILLIS = 1000;
const TOO_MANY_VIEWERS = 1013;

/** The server sends its status every second, so this much silence is a dead connection. */
const SILENCE_MILLIS = 10_000;

export class Connection {
  #listener;
  #subscriptions = new Map();
  #ids = 0;
  #socket = null;
  #open = false;
  #silence;
  #offeredToken = null;

  /** The listener has `hello(message)`, `status(message)` and `lost(kind, reason)`. */
  constructor(listener) {
    this.#listener = listener;
  }

  /** A token from the address replaces the stored one only once it has worked. */
  offerToken(token) {
    this.#offeredToken = token;
  }

  /** The subscriber has `receive(message)`, and `resume()` to ask for its data on a new socket. */
  subscribe(subscriber) {
    const id = String(++this.#ids);
    this.#subscriptions.set(id, subscriber);
    const send = (message) => this.#open && this.#socket.send(JSON.stringify({ ...message, id }));
    const close = () => {
      this.#subscriptions.delete(id);
      send({ op: 'close' });
    };
    return { send, close };
  }

  connect() {
    const token = this.#offeredToken ?? localStorage.getItem(STORED_TOKEN);
    if (!/^[\w-]+$/.test(token ?? '')) {
      this.#offeredToken = null;
      this.#retry('token');
      return;
    }
    const url = new URL('socket', location.href);
    const socket = new WebSocket(url.href.replace(/^http/, 'ws'), ['tenon.v1', `token.${token}`]);
    this.#socket = socket;
    const drop = async (event) => {
      socket.onmessage = socket.onclose = null;
      socket.close();
      clearTimeout(this.#silence);
      const wasOpen = this.#open;
      this.#open = false;
      if (event?.code === TOO_MANY_VIEWERS) {
        this.#retry('full', event.reason);
      } else {
        this.#retry(!wasOpen && (await this.#isRefused(url, token)) ? 'token' : 'away');
      }
    };
    const listen = () => {
      clearTimeout(this.#silence);
      this.#silence = setTimeout(drop, SILENCE_MILLIS);
    };
    listen();
    socket.onclose = drop;
    socket.onmessage = ({ data }) => {
      listen();
      this.#dispatch(JSON.parse(data), token);
    };
  }

  #dispatch(message, token) {
    if (message.type === 'hello') {
      localStorage.setItem(STORED_TOKEN, token);
      this.#offeredToken = null;
      this.#listener.hello(message);
      this.#open = true;
      this.#subscriptions.forEach((subscriber) => subscriber.resume());
    } else if (message.type === 'status') {
      this.#listener.status(message);
    } else {
      this.#subscriptions.get(message.id)?.receive(message);
    }
  }

  /** A browser does not say why a WebSocket was turned down, so this asks over HTTP. */
  async #isRefused(url, token) {
    const answer = await fetch(url, {
      headers: { Authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(SILENCE_MILLIS),
    }).catch(() => null);
    const refused = answer?.status === 401;
    if (refused && this.#offeredToken === token) this.#offeredToken = null;
    return refused;
  }

  #retry(kind, reason) {
    this.#listener.lost(kind, reason);
    setTimeout(() => this.connect(), RETRY_MILLIS * (0.5 + Math.random()));
  }
}
