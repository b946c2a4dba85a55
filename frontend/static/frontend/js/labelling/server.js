/** The labelling routes. */

import { call } from "../api.js";

export class Server {
  /**
   * @param {string} projectUrl
   * @param {string} owner
   */
  constructor(projectUrl, owner) {
    this.projectUrl = projectUrl;
    this.headers = { "Termkin-Owner": owner };
  }

  /**
   * @param {number} count
   * @returns {Promise<{claims: import("./desk.js").Pair[], availability: string}>}
   */
  claim(count) {
    return call("POST", `${this.projectUrl}claims/`, { count }, this.headers);
  }

  /** @param {import("./outbox.js").Entry} entry */
  send({ kind, pair, ...body }) {
    const url = `${this.projectUrl}pairs/${pair.pair}/`;
    if (kind === "undo") return call("DELETE", `${url}label/?sequence=${body.sequence}`, undefined, this.headers);
    return call("PUT", `${url}${kind}/`, body, this.headers);
  }
}
