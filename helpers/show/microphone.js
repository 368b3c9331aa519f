// The browser's side of the microphone: a button, a level meter, and the samples sent to Python.

// These three are made for calls. They would erase a steady sound, and change the level of the others.
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const TAP = `registerProcessor("tap", class extends AudioWorkletProcessor {
  process([channels]) {
    if (channels.length) this.port.postMessage(channels[0]);
    return true;
  }
})`;
const REASONS = {
  NotAllowedError: "The browser may not use the microphone. You can allow it beside the address bar.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone is in use by another program.",
};

async function listen(onSamples) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: RAW });
  const context = new AudioContext();
  const stop = () => {
    stream.getTracks().forEach((track) => track.stop());
    context.close();
  };
  try {
    await context.audioWorklet.addModule(`data:text/javascript,${encodeURIComponent(TAP)}`);
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const tap = new AudioWorkletNode(context, "tap", mono);
    tap.port.onmessage = ({ data }) => onSamples(data, context.sampleRate);
    context.createMediaStreamSource(stream).connect(tap);
  } catch (error) {
    stop();
    throw error;
  }
  return stop;
}

function render({ model, el }) {
  el.innerHTML = `<button class="jupyter-button widget-button" style="width: 110px">● Record</button>
    <meter aria-label="level" min="-60" max="0" low="-45" high="-2" optimum="-20" value="-60"></meter>
    <span role="status"></span>`;
  const [button, meter, status] = el.children;
  let stop, pieces, rate, count, peak;

  function hear(samples, sampleRate) {
    if (!stop) return;
    pieces.push(samples);
    rate = sampleRate;
    count += samples.length;
    peak = Math.max(0.98 * peak, ...samples.map(Math.abs));
    meter.value = 20 * Math.log10(peak + 1e-6);
    status.textContent = `${(count / rate).toFixed(1)} s`;
    if (count >= model.get("most_seconds") * rate) finish();
  }

  async function start() {
    [pieces, count, peak] = [[], 0, 0];
    button.disabled = true;
    status.textContent = "Waiting for the microphone…";
    try {
      stop = await listen(hear);
      button.textContent = "■ Stop";
    } catch (error) {
      const insecure = "A browser gives the microphone only to localhost and to https addresses.";
      const reason = isSecureContext ? REASONS[error.name] : insecure;
      status.textContent = `${reason ?? "The microphone did not start."} Upload a recording instead.`;
    }
    button.disabled = false;
  }

  async function finish() {
    stop();
    stop = undefined;
    button.textContent = "● Record";
    meter.value = -60;
    status.textContent = count ? "" : "Nothing was recorded.";
    if (count) model.send({ rate }, undefined, [await new Blob(pieces).arrayBuffer()]);
  }

  button.onclick = () => (stop ? finish() : start());
  return () => stop?.();
}

export default { render };
