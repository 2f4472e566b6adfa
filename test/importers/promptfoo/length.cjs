module.exports = (output) => 1 / output.length;
