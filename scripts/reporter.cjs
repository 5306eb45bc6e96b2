// Mocha's spec reporter, which also leaves its counts in a file for test.js.
const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => writeFileSync(options.reporterOption.counts, JSON.stringify(runner.stats)));
  }
};
