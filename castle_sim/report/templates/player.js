// Brings each .player of blocks.html to life. It follows three.js and its glTF loader in one script.
// Its settings are the fields of document.Model3D.
(() => {
  "use strict";
  const { Vector3, MathUtils } = THREE;
  const ROOM = 0x2b3038, WOOD = 0xb98c5a, RED = 0xff3824;
  const VIEW_DEG = 32, YAW_DEG = 34, PITCH_DEG = 19; // As the window begins.
  const TABLE_THICKNESS = 0.018, TABLE_HEIGHT = 0.75;
  const RADIANS_PER_PIXEL = 0.008, KEY_PIXELS = 20, KEY_ZOOM = 1.2;
  const linear = (colour) => new THREE.Color(colour).convertSRGBToLinear();

  // A browser allows few WebGL contexts, so all players draw through one and copy the picture.
  let renderer;
  function sharedRenderer() {
    if (!renderer) {
      renderer = new THREE.WebGLRenderer({ antialias: true });
      renderer.outputEncoding = THREE.sRGBEncoding;
      renderer.shadowMap.enabled = true;
      renderer.shadowMap.type = THREE.PCFSoftShadowMap;
    }
    return renderer;
  }

  // The loader's own way is to fetch each picture, which the page's policy forbids.
  const texturesFromMemory = (parser) => ({
    name: "textures from memory",
    async loadTexture(index) {
      const image = parser.json.images[parser.json.textures[index].source];
      const bytes = await parser.getDependency("bufferView", image.bufferView);
      const bitmap = await createImageBitmap(new Blob([bytes], { type: image.mimeType }));
      return Object.assign(new THREE.Texture(bitmap), { flipY: false, anisotropy: 4, needsUpdate: true });
    },
  });

  async function loadModel(base64) {
    const packed = new Response(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)));
    const glb = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    return new THREE.GLTFLoader().register(texturesFromMemory).parseAsync(glb, "");
  }

  // The cards on a lit table, at any time of their run.
  class Stage {
    constructor(gltf, settings) {
      this.settings = settings;
      this.scene = new THREE.Scene().add(gltf.scene);
      this.scene.background = new THREE.Color(ROOM);
      this.table = gltf.scene.children[0].children[0];
      // The loader adds them in the order in which their pictures happen to be decoded.
      this.cards = [...this.table.children].sort((one, other) => one.userData.id - other.userData.id);
      for (const card of this.cards) {
        card.castShadow = card.receiveShadow = true;
        card.material = card.material.clone(); // So that it alone can turn red.
      }
      this.furnish();
      this.mixer = new THREE.AnimationMixer(gltf.scene);
      this.actions = gltf.animations.map((clip) => this.mixer.clipAction(clip).setLoop(THREE.LoopOnce));
      for (const action of this.actions) action.clampWhenFinished = true;
      this.seek(0);
    }

    furnish() {
      const { table_radius: radius, is_followed: isFollowed } = this.settings;
      const top = new THREE.Mesh(
        new THREE.CylinderGeometry(radius, radius, TABLE_THICKNESS, 96).rotateX(Math.PI / 2),
        new THREE.MeshStandardMaterial({ color: linear(WOOD), polygonOffset: true, polygonOffsetFactor: 1 }),
      );
      top.position.z = -TABLE_THICKNESS / 2;
      top.receiveShadow = true;
      this.table.add(top);
      if (isFollowed) { // Something for the table to be seen to pass.
        const floor = new THREE.GridHelper(60, 120, linear(0x4a515c), linear(0x4a515c));
        floor.position.y = -TABLE_HEIGHT;
        this.scene.add(floor);
      }
      const reach = 2 * this.settings.radius;
      this.sun = new THREE.DirectionalLight(0xfff6e8, 0.75);
      this.sun.castShadow = true;
      this.sun.shadow.mapSize.set(2048, 2048);
      this.sun.shadow.bias = -0.002;
      Object.assign(this.sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach });
      Object.assign(this.sun.shadow.camera, { near: 0, far: 4 * reach });
      this.scene.add(this.sun, this.sun.target, new THREE.HemisphereLight(0xffffff, 0xb8a890, 0.6));
    }

    seek(time) {
      for (const action of this.actions) action.reset().play();
      this.mixer.setTime(time);
      const { centre: [x, y, z], radius, marked, is_followed: isFollowed } = this.settings;
      for (const [card, since] of marked) this.cards[card].material.color.set(time >= since ? linear(RED) : 0xffffff);
      this.scene.updateMatrixWorld();
      this.centre = isFollowed ? this.table.localToWorld(new Vector3(x, y, z)) : new Vector3(x, z, -y);
      this.sun.target.position.copy(this.centre);
      this.sun.position.set(-0.35, 1, 0.8).setLength(4 * radius).add(this.centre);
    }
  }

  // A camera that goes round the castle and keeps the table level.
  class Orbit {
    constructor(canvas, radius, onChange) {
      Object.assign(this, { canvas, radius, onChange });
      this.camera = new THREE.PerspectiveCamera(VIEW_DEG);
      this.pointers = new Map();
      this.reset();
      canvas.onpointerdown = (event) => {
        canvas.setPointerCapture(event.pointerId);
        this.pointers.set(event.pointerId, new THREE.Vector2(event.clientX, event.clientY));
      };
      canvas.onpointerup = canvas.onpointercancel = (event) => this.pointers.delete(event.pointerId);
      canvas.onpointermove = (event) => this.drag(event);
      canvas.oncontextmenu = (event) => event.preventDefault();
      canvas.ondblclick = () => this.reset();
      canvas.addEventListener("keydown", (event) => this.key(event));
      canvas.addEventListener("wheel", (event) => {
        if (document.activeElement !== canvas && !event.ctrlKey) return; // The reader is scrolling past.
        event.preventDefault();
        this.zoom(Math.exp(-MathUtils.clamp(event.deltaY, -50, 50) / 300));
      }, { passive: false });
    }

    reset() {
      [this.yaw, this.pitch] = [YAW_DEG, PITCH_DEG].map(MathUtils.degToRad);
      this.nearness = 1;
      this.shift = new Vector3();
      this.onChange();
    }

    drag(event) {
      const place = this.pointers.get(event.pointerId);
      if (!place) return;
      const before = place.clone(), other = [...this.pointers.values()].find((one) => one !== place);
      const { x, y } = place.set(event.clientX, event.clientY).clone().sub(before);
      if (other) {
        this.zoom((place.distanceTo(other) + 1) / (before.distanceTo(other) + 1));
        this.pan(x / 2, y / 2);
      } else if (event.shiftKey || event.buttons > 1) this.pan(x, y);
      else this.turn(x, y);
    }

    key(event) {
      const turn = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      const zoom = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || !(turn || zoom)) return;
      event.preventDefault();
      if (turn) this.turn(turn[0] * KEY_PIXELS, turn[1] * KEY_PIXELS);
      else this.zoom(zoom);
    }

    turn(right, down) {
      this.yaw -= right * RADIANS_PER_PIXEL;
      this.pitch = MathUtils.clamp(this.pitch + down * RADIANS_PER_PIXEL, 0.02, Math.PI / 2 - 0.02);
      this.onChange();
    }

    pan(right, down) {
      const metres = 2 * this.radius / this.nearness / Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
      this.shift.add(new Vector3(-right, down, 0).multiplyScalar(metres).applyQuaternion(this.camera.quaternion));
      this.onChange();
    }

    zoom(factor) {
      this.nearness = MathUtils.clamp(this.nearness * factor, 0.25, 20);
      this.onChange();
    }

    aimedAt(centre, aspect) {
      const halfView = Math.atan(Math.tan(MathUtils.degToRad(VIEW_DEG / 2)) * Math.min(aspect, 1));
      const distance = this.radius / Math.sin(halfView) / this.nearness;
      const target = centre.clone().add(this.shift);
      // A near plane this far out leaves enough depth to tell two stacked cards apart.
      Object.assign(this.camera, { aspect, near: distance / 10, far: 10 * distance + 10 });
      this.camera.position.setFromSphericalCoords(distance, Math.PI / 2 - this.pitch, this.yaw).add(target);
      this.camera.lookAt(target);
      this.camera.updateProjectionMatrix();
      return this.camera;
    }
  }

  // The clock and the controls. It draws only when something has changed.
  class Player {
    constructor(element, stage) {
      this.stage = stage;
      [this.canvas, this.button, this.slider, this.clock, this.speed] =
        ["canvas", "button", "input", "output", "select"].map((tag) => element.querySelector(tag));
      this.duration = stage.settings.duration_s;
      this.time = 0;
      this.playedAt = null; // While it plays: when the clock last moved.
      this.orbit = new Orbit(this.canvas, stage.settings.radius, () => this.redraw());
      new ResizeObserver(() => this.redraw()).observe(this.canvas);
      if (!this.duration) return;
      this.button.onclick = () => this.setPlaying(this.playedAt === null);
      this.slider.oninput = () => {
        this.time = this.slider.valueAsNumber;
        this.setPlaying(false);
      };
      this.canvas.addEventListener("keydown", (event) => {
        if (event.key !== " ") return;
        event.preventDefault();
        this.button.click();
      });
    }

    setPlaying(isPlaying) {
      if (isPlaying && this.time >= this.duration - 1e-6) this.time = 0;
      this.playedAt = isPlaying ? performance.now() : null;
      this.button.textContent = isPlaying ? "Pause" : "Play";
      this.redraw();
    }

    redraw() {
      this.request ??= requestAnimationFrame(() => {
        this.request = null;
        if (this.playedAt !== null) this.advance();
        this.draw();
      });
    }

    advance() {
      // After a stall, as in a hidden tab, it goes on from where it was.
      const seconds = Math.min((performance.now() - this.playedAt) / 1000, 0.5);
      this.time = Math.min(this.time + seconds * this.speed.value, this.duration);
      this.setPlaying(this.time < this.duration - 1e-6);
    }

    draw() {
      const { canvas, stage } = this, sharpness = Math.min(devicePixelRatio, 2);
      const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * sharpness));
      if (!width || !height) return;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      const drawn = renderer.domElement;
      if (drawn.width !== width || drawn.height !== height) renderer.setSize(width, height, false);
      stage.seek(this.time);
      renderer.render(stage.scene, this.orbit.aimedAt(stage.centre, width / height));
      canvas.getContext("2d").drawImage(drawn, 0, 0);
      if (!this.duration) return;
      this.slider.value = this.time;
      this.clock.value = `${this.time.toFixed(2)} s`;
    }
  }

  async function start(element) {
    const hint = element.querySelector(".hint");
    try {
      hint.textContent = "Loading…";
      sharedRenderer();
      const gltf = await loadModel(element.querySelector("script").textContent);
      const player = new Player(element, new Stage(gltf, JSON.parse(element.dataset.settings)));
      element.classList.add("live");
      player.draw();
      const zoom = matchMedia("(pointer: coarse)").matches ? "Pinch" : "Click, then scroll";
      hint.textContent = `Drag to turn. ${zoom} to zoom.`;
      element.addEventListener("pointerdown", () => (hint.textContent = ""), { once: true });
    } catch (error) {
      element.classList.remove("live");
      hint.textContent = "This browser cannot draw in 3D, so this is only a picture.";
      throw error;
    }
  }

  document.querySelectorAll(".player").forEach(start);
})();
