;; Allocates known amounts in Guile. Tests find a line by the name in its comment.
(use-modules (ice-9 threads) (ice-9 control))

;; An assignment keeps the compiler from inlining a procedure.
(define-syntax-rule (define-apart (name . parameters) body ...)
  (begin (define (name . parameters) body ...) (set! name name)))

(define kept '())
(define-apart (keep! value) (set! kept (cons value kept)))

(define-apart (vectors count)
  (let loop ((left count) (rest #f))
    (if (zero? left) rest (loop (- left 1) (vector left left rest))))) ; vectors

(define-apart (first-caller count)
  (keep! (vectors count))) ; first caller
(define-apart (second-caller count)
  (keep! (vectors count))) ; second caller

(define-apart (callers)
  (do ((round 0 (+ round 1))) ((= round 1000))
    (first-caller 1)
    (second-caller 2)))

(define-apart (primitive)
  (let ((text (make-string 5000)))
    (keep! (string->list text)))) ; primitive

(define-apart (descend depth)
  (if (zero? depth) '() (cons depth (descend (- depth 1))))) ; descend
(define-apart (ping depth)
  (if (zero? depth) '() (cons depth (pong (- depth 1))))) ; ping
(define-apart (pong depth)
  (if (zero? depth) '() (cons depth (ping (- depth 1)))))

(define-apart (deep)
  (keep! (descend 100000)) ; first descent
  (keep! (descend 50000)) ; second descent
  (keep! (ping 20000))) ; mutual descent

(define-apart (threads)
  (for-each join-thread
            (map (lambda (_) (call-with-new-thread (lambda () (vectors 200000) #t))) (iota 4))))

(define-apart (suspended)
  (keep! (call/ec (lambda (leave) (first-caller 100) (leave #f))))
  (call-with-prompt 'tag
    (lambda () (abort-to-prompt 'tag) (second-caller 100) #t)
    (lambda (resume)
      (resume) ; first resumption
      (resume) ; second resumption
      #t)))

(define-apart (guarded)
  (let ((guardian (make-guardian)))
    (do ((count 0 (+ count 1))) ((= count 1000))
      (guardian (vectors 1)))
    (let loop ((returned 0) (tries 0))
      (cond ((guardian) (loop (+ returned 1) tries))
            ;; (gc) can return without collecting while the thread for finalisers starts.
            ((and (< returned 990) (< tries 100)) (gc) (usleep 20000) (loop returned (+ tries 1)))
            (else (display returned))))))

(define (main name)
  ((module-ref (current-module) name))
  (gc))
